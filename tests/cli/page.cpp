#include "tests/cli/page.hpp"

namespace ko_test {

std::string browser() {
  for (const char* name : {"chromium", "chromium-browser", "google-chrome"}) {
    if (is_installed(name)) return name;
  }
  return "";
}

Words seen_in_page(const Workspace& work, const std::string& script, const Words& command) {
  work.save("page.html", work.output(command + Words{"--format", "html"}) + "<script>" +
                             read_file(in_source("tests/cli/page_user.js")) + script + "</script>");
  const Outcome shown =
      work.run({browser(), "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                "--user-data-dir=" + work / "browser", "--window-size=1300,900",
                "--enable-logging=stderr", "--dump-dom", "file://" + work / "page.html"},
               {{"HOME", work.path()}});
  INFO(shown.err);
  REQUIRE(shown.status == 0);
  // Script errors and blocked requests both land there.
  CHECK(shown.err.find(":CONSOLE") == std::string::npos);
  const std::string start = "data-seen=\"";
  REQUIRE(text::contains(shown.out, start));
  std::string seen;
  for (auto at = shown.out.find(start) + start.size(); shown.out.at(at) != '"'; at += 2) {
    seen += static_cast<char>(std::stoi(shown.out.substr(at, 2), nullptr, 16));
  }
  return lines_of(seen);
}

}  // namespace ko_test
