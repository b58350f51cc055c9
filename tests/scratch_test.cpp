#include <cstdint>
#include <map>
#include <new>
#include <vector>

#include <muster/muster.hpp>

#include "support/each_way.hpp"
#include "support/inputs.hpp"

namespace muster::test {
namespace {

using small = record<float, 16, 4>;
using wide = record<double, 64, 8>;

/// Hands out dirty memory, up to a limit.
class counting_resource : public scratch_resource {
 public:
  explicit counting_resource(std::size_t limit = ~std::size_t{0}) : limit_(limit) {}

  void* allocate(stream_handle /*stream*/, std::size_t bytes, std::size_t alignment) override {
    if (bytes > limit_) throw std::bad_alloc();
    device_array memory(std::vector<std::uint8_t>(bytes, 0xff));
    void* const address = memory.data();
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(address) % alignment, 0);
    live.emplace(address, std::move(memory));
    ++allocations;
    return address;
  }

  void deallocate(stream_handle /*stream*/, void* memory, std::size_t bytes,
                  std::size_t /*alignment*/) noexcept override {
    auto const found = live.find(memory);
    EXPECT_TRUE(found != live.end() && found->second.size() == bytes);
    live.erase(memory);
  }

  std::map<void*, device_array<std::uint8_t>> live;
  int allocations = 0;

 private:
  std::size_t limit_;
};

template <class Record>
void expect_sorts(policy const& how, std::size_t count) {
  auto const keys = make_values<typename Record::key_type>(pattern::finite, count);
  auto const records = records_with<Record>(keys);
  device_array sorted(records);
  EXPECT_EQ(argmax(how, sorted, &Record::key).value().index, extreme_index(keys));
  EXPECT_EQ(sum(how, sorted, &Record::key), exact_total(keys));
  sort_by(how, sorted, &Record::key);
  EXPECT_TRUE(same_bytes(sorted.to_vector(), in_order(records, stable_order(keys))));
}

template <class Record>
std::size_t bytes_for(std::size_t count) {
  return scratch_bytes([&](policy const& how) {
    span<Record> const records(nullptr, count);
    sort_by(how, records, &Record::key);
    static_cast<void>(sum(how, records, &Record::key));
    static_cast<void>(argmax(how, records, &Record::key));
  });
}

using gpu_scratch = gpu_test;

TEST_F(gpu_scratch, a_resource_is_asked_once_a_call_and_gets_it_back) {
  counting_resource resource;
  expect_sorts<small>(automatic.with(resource), 200'000);
  expect_sorts<wide>(automatic.with(resource), 200'000);
  EXPECT_EQ(resource.allocations, 6);
  EXPECT_TRUE(resource.live.empty());
}

TEST_F(gpu_scratch, running_out_changes_nothing) {
  auto const records = records_with<small>(make_values<float>(pattern::finite, 100'000));
  device_array on_device(records);
  std::vector<small> on_host = records;
  counting_resource resource(1000);
  workspace too_small(1000);
  for (policy const& how : {gpu.with(resource), gpu.with(too_small)}) {
    try {
      sort_by(how, on_device, &small::key);
      ADD_FAILURE() << "the sort had no memory";
    } catch (out_of_memory const& error) {
      EXPECT_GE(error.bytes(), records.size() * sizeof(small));
    }
    EXPECT_THROW(sort_by(how, on_host, &small::key), out_of_memory);
  }
  EXPECT_TRUE(same_bytes(on_device.to_vector(), records));
  EXPECT_TRUE(same_bytes(on_host, records));
  expect_sorts<small>(automatic, 100'000);
}

TEST_F(gpu_scratch, a_measured_workspace_serves_at_any_address_and_for_fewer_records) {
  for (std::size_t const most : {5000, 600'000}) {
    std::size_t const bytes = std::max(bytes_for<small>(most), bytes_for<wide>(most));
    device_array memory(std::vector<std::uint8_t>(bytes + 1, 0xff));
    workspace buffer(memory.data() + 1, bytes);
    for (std::size_t const count : {most, std::size_t{4096}, std::size_t{100}}) {
      expect_sorts<small>(automatic.with(buffer), count);
      expect_sorts<wide>(automatic.with(buffer), count);
    }
  }
}

TEST_F(gpu_scratch, the_measured_size_never_falls_as_the_count_grows) {
  for (auto* const measure : {bytes_for<small>, bytes_for<wide>, bytes_for<record<std::uint8_t, 1>>}) {
    std::size_t previous = 0;
    for (std::size_t count = 1; count < 10'000'000'000; count += count / 50 + 1) {
      std::size_t const bytes = measure(count);
      ASSERT_GE(bytes, previous) << count;
      previous = bytes;
    }
  }
}

TEST_F(gpu_scratch, the_measured_size_of_a_sort_into_by_long_keys_never_falls) {
  struct item {
    std::uint64_t major, minor, payload[2];
  };
  std::size_t previous = 0;
  for (std::size_t count = 1; count < 10'000'000; count += count / 50 + 1) {
    std::size_t const bytes = scratch_bytes([count](policy const& how) {
      // Two null ranges of one length would be taken for one.
      sort_into(how, span<item const>(nullptr, count), span<item>(nullptr, count + 1), &item::major,
                &item::minor);
    });
    ASSERT_GE(bytes, previous) << count;
    previous = bytes;
  }
}

TEST_F(gpu_scratch, the_measured_size_covers_what_slightly_fewer_records_ask_for) {
  using item = record<std::uint64_t, 16>;
  device_array<item> records(400'000);
  counting_resource nothing(0);
  std::size_t most_asked = 0;
  for (std::size_t count = 380'000; count <= records.size(); ++count) {
    auto const sort_first = [&](policy const& how) { sort_by(how, span(records.data(), count), &item::key); };
    try {
      sort_first(automatic.with(nothing));
      FAIL() << "the sort had no memory";
    } catch (out_of_memory const& error) {
      most_asked = std::max(most_asked, error.bytes());
    }
    ASSERT_GE(scratch_bytes(sort_first), most_asked) << count;
  }
}

TEST_F(gpu_scratch, the_measured_size_holds_where_a_sort_changes_its_tables) {
  for (auto* const measure : {bytes_for<record<float, 8>>, bytes_for<record<float, 32>>}) {
    for (std::size_t const limit : {3'000'000, 1 << 24})
      EXPECT_GE(measure(limit + 1), measure(limit)) << limit;
  }
}

TEST_F(gpu_scratch, a_sort_needs_one_copy_and_12_bytes_a_record) {
  constexpr std::size_t constant = std::size_t{4} << 20U;
  for (std::size_t const count : {1000, 300'000, 17'000'000, 1'000'000'000}) {
    auto const expect_within = [&](auto record) {
      EXPECT_LE(bytes_for<decltype(record)>(count), count * (sizeof record + 12) + constant)
          << count << " of " << sizeof record;
    };
    expect_within(record<float, 4>{});
    expect_within(record<double, 8>{});
    expect_within(record<std::int16_t, 16>{});
    expect_within(record<double, 32>{});
    expect_within(record<double, 41>{});
    expect_within(record<double, 64>{});
  }
}

TEST_F(gpu_scratch, wide_records_sort_in_a_quarter_of_their_size) {
  auto const check = [](auto record, std::size_t count) {
    workspace buffer(count * sizeof record / 4 + (std::size_t{64} << 10U));
    expect_sorts<decltype(record)>(automatic.with(buffer), count);
  };
  for (std::size_t const count : {3000, 500'003}) {
    check(record<double, 128, 120>{}, count);
    check(record<float, 248, 4>{}, count);
    check(record<__half, 131, 1>{}, count);
  }
}

TEST_F(gpu_scratch, a_workspace_in_host_memory_is_refused) {
  std::vector<std::byte> memory(1 << 20);
  workspace buffer(memory.data(), memory.size());
  device_array<double> values(20'000);
  EXPECT_TRUE(refuses([&] { sort(automatic.with(buffer), values); }, "not in device memory"));
}

TEST_F(gpu_scratch, the_pool_keeps_its_memory_until_it_is_trimmed) {
  expect_sorts<wide>(automatic, 500'000);
  EXPECT_GE(pooled_scratch_bytes(), 500'000 * sizeof(wide));
  trim_scratch();
  EXPECT_EQ(pooled_scratch_bytes(), 0);
}

TEST_F(gpu_scratch, a_trim_right_after_a_call_that_returns_a_value_frees_all) {
  stream const queue;
  device_array values(make_values<float>(pattern::ordinary, 300'000));
  device_array<float> sorted(values.size());
  device_array<int> const keys(5000);
  device_array<int> groups(1);
  device_array<int> counts(1);
  for (int repeat = 0; repeat < 20; ++repeat) {
    sort_into(on(queue), values, sorted);
    EXPECT_EQ(sum(on(queue), keys), 0);
    trim_scratch();
    EXPECT_EQ(pooled_scratch_bytes(), 0);
    EXPECT_EQ(count_by_key(on(queue), keys, groups, counts), 1);
    trim_scratch();
    EXPECT_EQ(pooled_scratch_bytes(), 0);
  }
}

TEST(scratch, measuring_touches_nothing) {
  std::vector values{3, 1, 2};
  result<std::int64_t> total{};
  std::size_t const bytes = scratch_bytes([&](policy const& how) {
    sort(how, values);
    sum_into(how, values, total);
  });
  EXPECT_EQ(bytes, 0);
  EXPECT_EQ(values, (std::vector{3, 1, 2}));
  EXPECT_EQ(total.count, 0);
}

}  // namespace
}  // namespace muster::test
