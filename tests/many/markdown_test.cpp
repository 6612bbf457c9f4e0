#include <regex>
#include <set>

#include "tests/cli/support.hpp"

namespace ko_test {
namespace {

TEST_CASE("in diff's Markdown, names stay text for GitHub's parser") {
  SKIP_UNLESS(is_installed("cmark-gfm"), "no cmark-gfm");
  const Words names{"a|b",      "a\\|b",       "<img src=x>",     "[link](x)",      "`tick` ```",
                    "**bold**", "@someone #1", "www.example.org", "line\n# heading"};
  const Workspace work;
  for (const double seconds : {1, 2}) {
    Profile run = whole_profile_of({});
    for (const std::string& name : names)
      run.kernels.push_back(host_kernel(name, seconds, 1000, {name}));
    for (const std::string& name : names) add_region(run, {name}, 0);
    run.metadata["```\n<b>"] = seconds > 1 ? "<i>" : "<u>";
    work.save(seconds > 1 ? "after.json" : "before.json", balanced(run));
  }
  const Outcome diff = work.overlay(
      {"diff", "before.json", "after.json", "--fail-above", "5%", "--format", "markdown"});
  CHECK(diff.status == 1);
  work.save("comment.md", diff.out);
  const std::string html =
      work.run({"cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "comment.md"}).out;
  const std::regex tag(R"(<(\w+))");
  const std::set<std::string> tags(std::sregex_token_iterator(html.begin(), html.end(), tag, 1),
                                   {});
  CHECK(tags == std::set<std::string>{"code", "h3", "p", "pre", "table", "tbody", "td", "th",
                                      "thead", "tr"});
  CHECK_THAT(html, Has("<h3>FAIL. Wall time 9.00 s to 18.0 s: slower</h3>") &&
                       Has("<code>a|b</code>") && Has("<code>`tick` ```</code>") &&
                       Has("<code>@someone #1</code>") && Has("<code>&lt;img src=x&gt;</code>"));
}

}  // namespace
}  // namespace ko_test
