// How rows are summed.
#include "profile/tally.hpp"

#include "tests/support/catch.hpp"

namespace kokkos_overlays::profile {
namespace {

Row kernel(std::optional<double> seconds, std::uint64_t launches, double error = 0) {
  Row row;
  row.launches = launches;
  if (seconds) {
    row.samples = launches;
    row.seconds = seconds;
    row.seconds_low = *seconds - error;
    row.seconds_high = *seconds + error;
  }
  return row;
}

Tally sum_of(const std::vector<Row>& rows) {
  Tally sum;
  for (const Row& row : rows) sum += Tally(row);
  return sum;
}

TEST_CASE("time per launch is over the launches that the time stands for") {
  Row partial = kernel(0.5, 100);
  partial.samples = 5;
  partial.partial = true;
  CHECK(Tally(partial).seconds_per_launch() == 0.1);
  CHECK(Tally(partial).untimed_launches() == 95);

  const Tally sum = sum_of({partial, kernel(1.5, 15), kernel({}, 1000)});
  CHECK(sum.seconds_per_launch() == 0.1);
  CHECK(sum.partial());
  Row stored;
  sum.store(stored);
  CHECK(Tally(stored).seconds_per_launch() == 0.1);
  CHECK_FALSE(Tally(kernel({}, 3)).seconds_per_launch());
}

TEST_CASE("a total counts the time of nested kernels once") {
  Row outer = kernel(0.75, 1000, 0.125);
  outer.nested_seconds = 0.5;
  const Tally total = sum_of({outer, kernel(0.5, 1000)}).without_nested();
  CHECK(total.seconds() == 0.75);
  CHECK(total.bounds().value().low == 0.625);
  CHECK(total.bounds().value().high == 0.875);

  outer.seconds = outer.seconds_low = outer.seconds_high = std::nullopt;
  CHECK(sum_of({outer, kernel(0.5, 1000)}).without_nested().seconds() == 0.5);
}

TEST_CASE("an upper bound is lowered to a limit, but never below the estimate") {
  Tally tally(kernel(3, 10, 2));
  tally.limit_upper_bound(4);
  CHECK(tally.bounds().value().high == 4);
  tally.limit_upper_bound(1);
  CHECK(tally.bounds().value().high == 3);
}

TEST_CASE("a sum of rows merges each column by its rule") {
  Copy timed;
  timed.label = "x";
  timed.calls = 2;
  timed.bytes = 100;
  timed.seconds = timed.self_seconds = 1;
  timed.slowest_rank = 3;
  Copy untimed = timed;
  untimed.seconds.reset();
  untimed.folded = true;
  RowSum<Copy> sum;
  sum.add(timed);
  CHECK(sum.row().slowest_rank == 3U);
  sum.add(untimed);
  const Copy row = sum.row();
  CHECK(row.label == "x");
  CHECK(row.calls == 4);
  CHECK(row.untimed_calls == 2U);
  CHECK(row.bytes == 200);
  CHECK(row.seconds == 1.0);
  CHECK(row.self_seconds == 2.0);
  CHECK(row.folded);
  CHECK_FALSE(row.slowest_rank);

  timed.bytes = UINT64_MAX;
  CHECK_THROWS_WITH(sum.add(timed), Has("more than 64 bits"));
}

}  // namespace
}  // namespace kokkos_overlays::profile
