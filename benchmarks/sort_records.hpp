// The records that the sort contests use. The key comes last, and is aligned to no more than the record is.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench {

/// A key of two members, as a renderer's tile and depth are.
struct key_pair {
  std::uint32_t major;
  float minor;
};

template <std::size_t Words>
struct payload {
  std::uint32_t words[Words];
};
template <>
struct payload<0> {};

#pragma pack(push, 4)
template <class Key, std::size_t Size>
struct alignas(Size % 16 == 0  ? 16
               : Size % 8 == 0 ? 8
                               : 4) record : payload<(Size - sizeof(Key)) / 4> {
  Key key;
};
#pragma pack(pop)

}  // namespace bench
