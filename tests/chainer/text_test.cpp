#include "support/text.hpp"

#include "support/names.hpp"
#include "support/rank.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/process.hpp"

namespace kokkos_overlays::support {
namespace {

TEST_CASE("mangled functor names become readable, and labels stay as they are") {
  CHECK(readable_name("3Foo") == "Foo");
  CHECK(readable_name("3Foo/N3Foo3TagE") == "Foo/Foo::Tag");
  CHECK(readable_name("*Z4mainEUliE_") == "main::{lambda(int)#1}");
  for (const char* label :
       {"i", "a/b", "", "Si", "Sd", "Step", "Norm", "Zero", "1D", "3D_x", "3Foo "}) {
    CHECK(readable_name(label) == label);
  }
}

TEST_CASE("a name folds to the pattern that it is then known by") {
  std::string pattern;
  CHECK_FALSE(fold_digits("step_#", pattern));
  CHECK(fold_digits("12 step_345.6", pattern));
  CHECK(pattern == "# step_#.#");
  CHECK(folds_to("0 step_1.22", "# step_#.#"));
  CHECK_FALSE(folds_to("0 step_.22", "# step_#.#"));
  CHECK_FALSE(folds_to("0 step_1.22x", "# step_#.#"));
  CHECK_FALSE(folds_to("step", "step"));
}

TEST_CASE("text for a terminal has no control characters and no broken UTF-8") {
  // NOLINTNEXTLINE(misc-misleading-bidirectional): U+202E and U+2028 are the subject
  CHECK(printable("\xe2\x80\xae \xe2\x80\xa8") == "\\xe2\\x80\\xae \\xe2\\x80\\xa8");
  CHECK(printable("a\x1b[2J\n\xff \xc2\x9b \xc3\xa9") == "a\\x1b[2J\\x0a\\xff \\xc2\\x9b \xc3\xa9");
  CHECK(shorten("abcdefghijklmnop", 9) == "abc...nop");
  CHECK(shorten("\xc3\xa9\xc3\xa9xxxxxxx\xc3\xa9", 6) == "\xc3\xa9\xc3\xa9...\xc3\xa9");
}

TEST_CASE("numbers are read whole or not at all") {
  CHECK(parse_whole(" 1e3\r") == std::uint64_t{1000});
  CHECK(parse_whole("18446744073709551615") == UINT64_MAX);
  for (const char* text :
       {"", "-1", "1.5", "10x", "1,000", "1.000", "0x10", "1e30", "nan", "1 2"}) {
    CHECK_FALSE(parse_whole(text));
  }
  CHECK(parse_percent("0.5 %") == 0.005);
  CHECK_FALSE(parse_percent("0.5"));
}

TEST_CASE("durations have three digits and a fitting unit") {
  CHECK(format_duration(0.01423) == "14.2 ms");
  CHECK(format_duration(0.99999e-3) == "1.00 ms");
  CHECK(format_duration(43200) == "43200 s");
}

TEST_CASE("the rank comes from the innermost launcher") {
  const auto rank_with = [](const ko_test::Environment& environment) {
    const auto print = [] {
      const Rank rank = find_rank();
      std::printf("%lu/%lu %s", rank.index, rank.count.value_or(0), rank.variable.c_str());
    };
    return ko_test::run_forked(print, {environment}).out;
  };
  CHECK(rank_with({}) == "0/1 ");
  CHECK(rank_with({{"SLURM_PROCID", "3"}, {"SLURM_NTASKS", "8"}}) == "3/8 SLURM_PROCID");
  CHECK(rank_with({{"SLURM_PROCID", "0"},
                   {"SLURM_NTASKS", "1"},
                   {"OMPI_COMM_WORLD_RANK", "2"},
                   {"OMPI_COMM_WORLD_SIZE", "4"}}) == "2/4 OMPI_COMM_WORLD_RANK");
  CHECK(rank_with({{"PALS_RANKID", "5"}}) == "5/0 PALS_RANKID");
  CHECK(rank_with({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "64"}, {"SLURM_JOB_ID", "9"}}) ==
        "0/1 ");
}

TEST_CASE("sizes have three digits and a decimal unit") {
  CHECK(format_bytes(999) == "999 B");
  CHECK(format_bytes(1000) == "1.00 kB");
  CHECK(format_bytes(96'000'000) == "96.0 MB");
  CHECK(format_bytes(999'999) == "1.00 MB");
  CHECK(format_bytes(UINT64_MAX) == "18.4 EB");
}

}  // namespace
}  // namespace kokkos_overlays::support
