#pragma once

// A workload's CUDA calls in host order, as data. A Plan keeps its loops and its index
// arithmetic; `unroll` turns them into the flat list of calls that the worker makes.

#include "core/workload/Expr.h"

#include <functional>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

namespace core {

struct ElementType {
    std::string_view name; ///< in C++
    std::int64_t bytes = 0;
    bool operator==(const ElementType&) const = default;
};

inline constexpr ElementType wordType{"unsigned", 4};

enum class Location { Device, Pageable, Pinned };

/// Writes elements [first, last) of an input that starts at `data`.
using Fill = void (*)(void* data, std::int64_t first, std::int64_t last);

/// Inputs are filled once and never written. All else is poisoned before every repetition,
/// so a result left over from the last one cannot pass the check.
struct Buffer {
    std::string name;
    ElementType type;
    Location location = Location::Device;
    std::int64_t count = 0;
    Fill fill = nullptr;   ///< set for inputs
    bool isResult = false; ///< compared with the baseline's, and shown to the workload's check

    std::int64_t bytes() const { return count * type.bytes; }
    bool operator==(const Buffer&) const = default;
};

enum class Api { CopyAsync, Launch, SyncDevice };

template <typename Number>
struct Address {
    std::size_t buffer = 0;
    Number offset = 0; ///< in elements
};

using Pointer = Address<Expr>;
inline Pointer operator+(const Pointer& base, const Expr& offset)
{
    return {base.buffer, offset};
}

/// A kernel takes its pointers first and then its numbers, each an int64_t.
template <typename Number>
struct BasicCall {
    Api api = Api::SyncDevice;
    std::optional<Number> stream{};          ///< empty for the default stream
    std::vector<Address<Number>> pointers{}; ///< a copy's target, then its source
    Number count = 0;                        ///< elements
    std::string_view kernel{};
    Number blocks = 0;
    Number threads = 0;
    std::vector<Number> numbers{};
    Number cost = 0; ///< one thread's work, in steps of `mix`
};

using Call = BasicCall<std::int64_t>;

struct Variable {
    std::string name;
    std::size_t slot = 0;
    Expr value;
};

struct Statement;
using Block = std::vector<Statement>;

struct Loop {
    Variable counter; ///< its value is the number of turns
    Block body;
};

struct Statement {
    std::variant<Variable, Loop, BasicCall<Expr>> content;
};

struct Plan {
    std::vector<Variable> constants;
    std::size_t slotCount = 0;
    std::vector<Buffer> buffers;
    std::int64_t streams = 0;
    Block body; ///< the part that is timed
};

/// Passes each call to `visit`, in order, until that returns false.
void forEachCall(const Plan& plan, const std::function<bool(const Call&)>& visit);
std::vector<Call> unroll(const Plan& plan);

} // namespace core
