// The HTML report, in a real browser.
#include "tests/cli/page.hpp"

using namespace ko_test;

namespace {

void save_two_ranks(const Workspace& work) {
  for (const std::uint64_t rank : {0, 1}) {
    Row spmv = row("spmv", rank == 0 ? 1 : 3, 10, {"solve"});
    spmv.seconds_low = *spmv.seconds * 0.75;
    spmv.seconds_high = *spmv.seconds * 1.25;
    work.save("run/" + std::to_string(rank) + ".json",
              profile_of({spmv, row("axpy", 1, 500, {"solve"}), row("axpy", 0.25, 5, {"setup"}),
                          row("fill", 0.75, 50, {"setup"}), row("rare", {}, 1)},
                         rank, 2));
  }
}

}  // namespace

TEST_CASE("the page needs nothing from outside") {
  const Workspace work;
  save_two_ranks(work);
  const std::string page = work.output({"report", "run", "--format", "html"});
  CHECK_THAT(page, Has("default-src 'none'"));
  for (const char* reference : {"://", "src=", "href=", "url(", "@import"}) {
    CHECK_FALSE(text::contains(page, reference));
  }
}

TEST_CASE("the page draws times, error bars and the spread over ranks to scale") {
  SKIP_UNLESS(!browser().empty(), "no Chromium");
  const Workspace work;
  save_two_ranks(work);
  CHECK(seen_in_page(work, R"(
      see(texts("#rows tr:first-child td"));
      see(["solve", "setup", "spmv", "fill"].map((name) => extent(frameNamed(name))));
      see([".bar", ".error", ".range"].map((part) => extent(all("#rows " + part)[0])));
      see(all(".rank .least").map((bar) => bar.style.height));
      hover(frameNamed("spmv")).split("\n").slice(3).forEach(see);
      see(texts("#warnings li")[0]);)") ==
        Words{R"(["spmv","4.00 s","50.0%","","-25% +25%","20","200 ms","+50%",""])",
              "[[0,75],[75,100],[0,50],[75,94]]", "[[0,80],[60,100],[33,100]]", R"(["60%","100%"])",
              R"("95% interval: 3.00 s to 5.00 s")", R"("Launches: 20, samples: 2")",
              R"("Least 1.00 s, mean 2.00 s, most 3.00 s on rank 1")",
              R"("Never timed: 'rare'.")"});
}

TEST_CASE("the page shows the advice as text, and the table mentions it") {
  const Workspace work;
  Profile profile = whole_profile_of({host_kernel("cg", 1)});
  work.save("run/0.json", balanced(profile));
  CHECK_THAT(work.output({"report", "run"}), !Has("advise"));
  add_region(profile, {"<b>read</b>"}, 3);
  work.save("run/0.json", balanced(profile));
  CHECK_THAT(work.output({"report", "run"}), Has("kokkos-overlay advise suggests 1 change"));

  SKIP_UNLESS(!browser().empty(), "no Chromium");
  CHECK(seen_in_page(work, R"(
      see(texts("#advice-section:not([hidden]) summary"));
      see([all("#advice [open] p").length, all("#advice b").length]);)") ==
        Words{R"(["host-code: '<b>read</b>' Saves at most 3.00 s, 75.0% of the run."])", "[2,0]"});
}

TEST_CASE("the page sorts, searches, splits by region and zooms") {
  SKIP_UNLESS(!browser().empty(), "no Chromium");
  const Workspace work;
  save_two_ranks(work);
  CHECK(seen_in_page(work, R"js(
      see(names());
      sortBy("Time"); see(names());
      sortBy("Launches"); see(names());
      search("AXP"); see([names(), frames(":not(.dim)")]);
      document.getElementById("split").click(); search("setup"); see(names());
      frameNamed("setup").click(); see([frames(), extent(frameNamed("fill"))]);
      frameNamed("All kernels").click(); see(frames().length);)js") ==
        Words{R"(["spmv","axpy","fill","rare"])", R"(["fill","axpy","spmv","rare"])",
              R"(["axpy","fill","spmv","rare"])", R"([["axpy"],["axpy","axpy"]])",
              R"(["fillsetup","axpysetup"])", R"([["All kernels","setup","fill","axpy"],[0,75]])",
              "7"});
}

TEST_CASE("the page draws the host's and the device's timelines apart, and lists every table") {
  SKIP_UNLESS(!browser().empty(), "no Chromium");
  const Workspace work;
  work.save("run/p.json", device_solver());
  CHECK(seen_in_page(work, R"js(
      see(all(".parts div").map((part) => extent(part)[1] - extent(part)[0] > 30));
      see(texts(".keys li"));
      see(["fence: end of step", "copy: x (Host to Cuda)"].map((name) => extent(frameNamed(name))[0] > 50));
      see(extent(frameNamed("spmv"))); hover(frameNamed("spmv")).split("\n").slice(2, 4).forEach(see);
      document.getElementById("device").click(); see([frames(), extent(frameNamed("spmv"))]);
      see(texts("#total td.name"));
      see(texts(".listing tbody tr:first-child td.name")); see(texts("#metadata *"));
      search("coup"); see(all(".listing:not([hidden])").map((found) => found.id));)js") ==
        Words{"[true,true,false,false,true]",
              (R"(["fences 4.25 s, 42.5%","host code 4.00 s, 40.0%","copies 1.00 s, 10.0%",)"
               R"("kernel launches 750 ms, 7.5%","kernels 6.00 s, 60.0%"])"),
              "[false,true]", "[40,45]", R"("Host: 500 ms, 5.0% of wall time")",
              R"("Device: 6.00 s, 60.0% of wall time")",
              R"([["Whole run","solve","cg","spmv"],[0,100]])",
              R"(["Total on the device","Total on the host"])",
              (R"(["solve","end of step in solve","x (Host to Cuda) in setup","coupling",)"
               R"("Cuda in setup"])"),
              R"(["Kokkos Version","4.7.1"])", R"(["sections"])"});
}

TEST_CASE("names stay text in the page") {
  SKIP_UNLESS(!browser().empty(), "no Chromium");
  const std::string name = "<!--<script></script><b id=x>&amp;'/* data */ 核";
  Profile profile = profile_of({row(name, 1, 1, {name}), row(name + "2", {})});
  profile.command = {name};
  const Workspace work;
  work.save("run/p.json", profile);
  const std::string quoted = "\"" + name + "\"";
  CHECK(seen_in_page(work, R"(
      see(names()[0]); see(frames()[1]); see(texts("h1")[0]);
      see(hover(all(".kernel")[0]).split("\n")[0]);
      see(all("b").length);)") == Words{quoted, quoted, quoted, quoted, "0"});
}

TEST_CASE("the page groups many ranks and shows many kernels a part at a time") {
  SKIP_UNLESS(!browser().empty(), "no Chromium");
  const Workspace work;
  std::vector<Row> rows;
  for (int i = 1; i <= 500; ++i) rows.push_back(row("k" + std::to_string(i), i * 1e-3));
  for (std::uint64_t rank = 0; rank < 300; ++rank) {
    work.save("run/" + std::to_string(rank) + ".json", profile_of(rows, rank, 300));
    rows.resize(1);
  }
  CHECK(seen_in_page(work, R"(
      see([all(".rank").length, hover(all(".rank")[0])]);
      see(names().length); document.getElementById("more").click(); see(names().length);)") ==
        Words{R"([100,"Rank 0-2\n1.00 ms to 125 s"])", "200", "500"});
}
