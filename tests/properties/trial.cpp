#include "properties/trial.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "support/shapes.hpp"

namespace muster::test {
namespace {

using detail::aggregate;
using ranges = std::vector<detail::range>;
using indices = std::vector<std::size_t>;

indices from_to(std::size_t begin, std::size_t end) {
  indices all(end - begin);
  std::iota(all.begin(), all.end(), begin);
  return all;
}

span<detail::key const> view(std::vector<detail::key> const& keys) { return {keys.data(), keys.size()}; }

/// Builds one trial. The records are its first array.
class builder {
 public:
  builder(std::uint64_t seed, std::size_t count)
      : random_(seed), count_(count != 0 ? count : random_.count()) {}

  void sort() {
    table const& data = start(key_use::order, 3);
    std::size_t const live = random_.one_in(4) ? random_.below(count_ + 1) : count_;
    std::size_t const output = random_.one_in(2) ? 0 : add_output(count_, data.size, 1);
    put(output, data.order(0, live, data.keys.size()), [&](std::size_t i) { return data.record(i); });
    made.call = [keys = data.keys, output, input = with_count(live)](auto const& call, ranges const& all) {
      detail::sort(call, input(all), all[output], view(keys));
    };
  }

  void argsort() {
    table const& data = start(key_use::order, 3);
    put(add_output(count_, index_size_, index_size_), data.order(0, count_, data.keys.size()), as_index());
    made.call = [keys = data.keys](auto const& call, ranges const& all) {
      detail::argsort(call, all[0], all[1], 0xffffffff, view(keys));
    };
  }

  void permute() {
    table const& data = start(key_use::order, 1);
    indices const order = data.order(0, count_, 1);
    put(0, order, [&](std::size_t i) { return data.record(i); });
    add_indices(order);
    made.call = [](auto const& call, ranges const& all) {
      detail::permute(call, all[1], 0xffffffff, {all.data(), 1});
    };
  }

  void extremes() {
    bool const several = random_.one_in(3);
    table const& data = start(several ? key_use::bounds : key_use::extreme, several ? 6 : 1);
    auto const which = static_cast<detail::extreme>(several ? 2 : random_.below(3));
    bool const whole = which != detail::extreme::both && random_.one_in(2);
    std::size_t const live = random_.one_in(4) ? random_.below(count_ + 1) : count_;
    std::size_t const room = whole ? data.size : several ? 16 : 2 * data.key_size(0);
    put(add_output(data.keys.size(), result_size(room), 8), from_to(0, data.keys.size()),
        [&](std::size_t key) {
          if (live == 0) return result_of(no_index, 0, status::empty, {}, room);
          std::size_t const index = data.extreme(key, from_to(0, live), which != detail::extreme::max);
          blob value = whole ? data.record(index) : data.key_bytes(key, index);
          if (which != detail::extreme::both) return result_of(index, live, status::ok, value, room);
          blob const highest = data.key_bytes(key, data.extreme(key, from_to(0, live), false));
          value.insert(value.end(), highest.begin(), highest.end());
          return result_of(no_index, live, status::ok, value, room);
        });
    made.call = [keys = data.keys, which, whole, input = with_count(live)](auto const& call,
                                                                           ranges const& all) {
      detail::find_extremes(call, input(all), view(keys), which,
                            whole ? detail::report::record : detail::report::key, {all[1], value_offset});
    };
  }

  void sums() {
    table const& data = start(key_use::sum, 6);
    std::size_t const live = random_.one_in(4) ? random_.below(count_ + 1) : count_;
    put(add_output(data.keys.size(), result_size(8), 8), from_to(0, data.keys.size()), [&](std::size_t key) {
      blob const total = data.sum(key, from_to(0, live));
      return result_of(no_index, live, total.empty() ? status::overflow : status::ok, total, 8);
    });
    made.call = [keys = data.keys, input = with_count(live)](auto const& call, ranges const& all) {
      detail::write_sums(call, input(all), view(keys), {all[1], value_offset});
    };
  }

  void top_k() {
    std::size_t const length = whole_rows();
    table const& data = start(key_use::order, 2);
    std::size_t const k = std::min(length, 1 + random_.below(random_.one_in(3)   ? length
                                                             : random_.one_in(4) ? 2
                                                                                 : 40));
    indices best;
    for (std::size_t begin = 0; begin < count_; begin += length)
      std::copy_n(data.order(begin, begin + length, data.keys.size()).begin(), k, std::back_inserter(best));
    bool const wants_indices = random_.one_in(2);
    if (wants_indices) put(add_output(best.size(), index_size_, index_size_), best, as_index());
    if (!wants_indices)
      put(add_output(best.size(), data.size, 1), best, [&](std::size_t i) { return data.record(i); });
    made.call = [keys = data.keys, matrix = rows(length), wants_indices](auto const& call,
                                                                         ranges const& all) {
      detail::select(call, all[0], &matrix, all[1], wants_indices ? 0xffffffff : 0, view(keys));
    };
  }

  void reduce_segments() {
    auto const what = static_cast<aggregate>(random_.one_in(3) ? 0 : random_.below(5));
    auto const [offsets, parts] =
        segment([&] { start(what == aggregate::sum ? key_use::sum : key_use::extreme, 1); });
    std::vector<indices> groups;
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
      groups.push_back(from_to(offsets[s], offsets[s + 1]));
    std::size_t const output = add_aggregates(what, 0, groups, groups.size());
    made.call = [key = data_->keys[0], what, output, cut = parts](auto const& call, ranges const& all) {
      detail::reduce_segments(call, all[0], cut(all), {what, key, all[output], 0xffffffff});
    };
  }

  void sort_segments() {
    auto const [offsets, parts] = segment([&] { start(key_use::order, 2); });
    indices order = from_to(0, offsets[0]);
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
      for (std::size_t const index : data_->order(offsets[s], offsets[s + 1], data_->keys.size()))
        order.push_back(index);
    }
    put(0, order, [&](std::size_t i) { return data_->record(i); });
    made.call = [keys = data_->keys, cut = parts](auto const& call, ranges const& all) {
      detail::sort_segments(call, all[0], cut(all), view(keys));
    };
  }

  void find_offsets() {
    table const& data = start(key_use::cell, 1);
    indices const order = data.order(0, count_, 1);
    put(0, order, [&](std::size_t i) { return data.record(i); });
    made.operands[0].before = made.operands[0].after;
    indices starts(1 + random_.below(3000));
    for (std::size_t cell = 0, at = 0; cell < starts.size(); starts[cell++] = at) {
      while (at < count_ && data.number(0, order[at]) < cell) ++at;
    }
    put(add_output(starts.size(), index_size_, index_size_), starts, as_index());
    made.call = [key = data.keys[0]](auto const& call, ranges const& all) {
      detail::find_offsets(call, all[0], key, all[1], 0xffffffff);
    };
  }

  void reduce_groups() {
    aggregate const what =
        std::array{aggregate::sum, aggregate::sum, aggregate::count, aggregate::min, aggregate::max}.at(
            random_.below(5));
    table const& data = start({random_.one_in(2) ? key_use::order : key_use::cell,
                               what == aggregate::sum ? key_use::sum : key_use::extreme});
    std::vector<indices> groups;
    indices firsts;
    for (std::size_t const index : data.order(0, count_, 1)) {
      if (firsts.empty() || data.compare(0, firsts.back(), index) != 0)
        firsts.push_back(index), groups.emplace_back();
      groups.back().push_back(index);
    }
    std::size_t const room = random_.one_in(3)
                                 ? count_
                                 : groups.size() + random_.below(8) - std::min<std::size_t>(groups.size(), 1);
    bool const fits = groups.size() <= room;
    if (!fits) groups = {}, firsts = {};
    put(add_output(room, data.key_size(0), 1), firsts, [&](std::size_t i) { return data.key_bytes(0, i); });
    add_aggregates(what, 1, groups, room);
    status const outcome = !fits ? status::output_too_short : made.overflows ? status::overflow : status::ok;
    made.operands[add_output(1, result_size(8), 8)].after =
        result_of(no_index, count_, outcome, bytes_of(groups.size()), 8);
    made.call = [keys = data.keys, what](auto const& call, ranges const& all) {
      detail::result_slot const slot{all[3], value_offset};
      detail::reduce_groups(call, all[0], keys[0], all[1],
                            {what, keys[what == aggregate::count ? 0 : 1], all[2], 0xffffffff}, &slot);
    };
  }

  trial made;

 private:
  static constexpr std::size_t value_offset = 24;

  table const& start(key_use use, std::size_t most_keys) {
    return start(std::vector(random_.one_in(2) ? 1 : 1 + random_.below(most_keys), use));
  }
  table const& start(std::vector<key_use> const& uses) {
    data_.emplace(random_, uses, count_);
    made.description = data_->describe();
    made.operands.push_back({data_->records, data_->records, data_->size, misalignment(1)});
    return *data_;
  }

  std::size_t misalignment(std::size_t step) {
    return random_.one_in(3) ? random_.below(16) / step * step : 0;
  }

  std::size_t add_output(std::size_t count, std::size_t size, std::size_t alignment) {
    blob const noise = random_.noise(count * size);
    made.operands.push_back({noise, noise, size, misalignment(alignment)});
    return made.operands.size() - 1;
  }

  std::size_t add_indices(indices const& values) {
    std::size_t const array = add_output(values.size(), index_size_, index_size_);
    put(array, values, as_index());
    made.operands[array].before = made.operands[array].after;
    return array;
  }

  /// Expects an array to start with `element(i)` for each of `sources`.
  void put(std::size_t array, indices const& sources, std::function<blob(std::size_t)> const& element) {
    auto place = made.operands[array].after.begin();
    for (std::size_t const source : sources) {
      blob const next = element(source);
      place = std::copy(next.begin(), next.end(), place);
    }
  }

  [[nodiscard]] std::function<blob(std::size_t)> as_index() const {
    return [size = index_size_](std::size_t index) { return bytes_of(index, size); };
  }

  static std::size_t result_size(std::size_t room) { return value_offset + (room + 7) / 8 * 8; }

  static blob result_of(std::size_t index, std::size_t count, status outcome, blob const& value,
                        std::size_t room) {
    blob all = bytes_of(std::array{index, count, static_cast<std::size_t>(outcome)});
    all.resize(result_size(room));
    std::copy(value.begin(), value.end(), all.begin() + value_offset);
    return all;
  }

  /// The records, with their count in memory unless all are in use.
  std::function<detail::range(ranges const&)> with_count(std::size_t live) {
    std::size_t const array = live < count_ ? add_indices({live}) : 0;
    return [array](ranges const& all) {
      detail::range input = all[0];
      input.is_counted = array != 0;
      input.count = {input.size(), all[array].data(), all[array].record_size() == 8};
      return input;
    };
  }

  /// Cuts the count down to whole rows, and returns their length.
  std::size_t whole_rows() {
    std::size_t const length =
        std::max<std::size_t>(random_.one_in(2) ? count_ : std::min(count_, random_.count()), 1);
    count_ -= count_ % length;
    return length;
  }

  std::pair<indices, std::function<detail::segmentation(ranges const&)>> segment(
      std::function<void()> const& make_records) {
    std::size_t const length = random_.one_in(4) ? whole_rows() : 0;
    make_records();
    indices offsets;
    for (std::size_t at = 0; length > 0 && at <= count_; at += length) offsets.push_back(at);
    if (length > 0) return {offsets, [length](ranges const& /*all*/) { return rows(length); }};
    offsets =
        make_offsets<std::size_t>(all_shapes.at(random_.below(all_shapes.size())), count_, random_.bits());
    return {offsets, [array = add_indices(offsets)](ranges const& all) {
              return detail::segmentation(all[array], 0xffffffff);
            }};
  }

  std::size_t add_aggregates(aggregate what, std::size_t key, std::vector<indices> const& groups,
                             std::size_t room) {
    bool const minimum = what == aggregate::min || what == aggregate::argmin;
    bool const writes_key = what == aggregate::min || what == aggregate::max;
    std::size_t const size = what == aggregate::sum ? data_->sum(key, {}).size()
                             : writes_key           ? data_->key_size(key)
                                                    : index_size_;
    std::size_t const array = add_output(room, size, writes_key ? 1 : size);
    put(array, from_to(0, groups.size()), [&](std::size_t group) {
      if (what == aggregate::count) return bytes_of(groups[group].size(), size);
      if (what == aggregate::sum) {
        blob const total = data_->sum(key, groups[group]);
        made.overflows |= total.empty();
        return total.empty() ? data_->no_sum(key) : total;
      }
      std::size_t const index = data_->extreme(key, groups[group], minimum);
      return !writes_key         ? bytes_of(index, size)
             : index != no_index ? data_->key_bytes(key, index)
                                 : data_->far_end(key, minimum);
    });
    return array;
  }

  dice random_;
  std::size_t count_;
  std::size_t index_size_ = random_.one_in(2) ? 4 : 8;
  std::optional<table> data_;
};

}  // namespace

trial make_trial(std::uint64_t seed, std::size_t count) {
  constexpr std::array<void (builder::*)(), trial_kinds> kinds{
      &builder::sort,         &builder::argsort,      &builder::permute,         &builder::extremes,
      &builder::sums,         &builder::top_k,        &builder::reduce_segments, &builder::sort_segments,
      &builder::find_offsets, &builder::reduce_groups};
  builder build(seed, count);
  (build.*kinds.at(seed % trial_kinds))();
  build.made.description = "seed " + std::to_string(seed) + ", " + build.made.description;
  return build.made;
}

}  // namespace muster::test
