#pragma once
// The one source form: a CUDA program's host code as a tree, with its loops and its arithmetic.
// scenario::parse reads it from a .streams text, and a built-in workload writes it with a
// CodeBuilder. Only the latter has real kernels and data.

#include "core/base/Error.h"
#include "core/trace/DataFlow.h"

#include <optional>
#include <string>
#include <vector>

namespace core {

/// Bytes of one line. All three count from 0. Built code has no text, but numbers its statements.
struct Where {
    Index line = 0;
    Index from = 0;
    Index to = 0;

    bool operator==(const Where&) const = default;
};

/// Something to say about a place in the text.
struct Remark {
    Where where;
    Index column = 0; ///< in characters, from 0
    std::string text;

    /// "Line 3, column 12: expected a size."
    std::string sentence() const;
};

class TextError : public Error {
public:
    explicit TextError(Remark remark)
        : Error(Fault::BadInput, remark.sentence()), m_remark(std::move(remark))
    {
    }

    const Remark& remark() const { return m_remark; }

private:
    Remark m_remark;
};

/// A number with the powers of its units, which are bytes and nanoseconds.
struct Quantity {
    double value = 0;
    int bytes = 0;
    int time = 0;

    bool isPlain() const { return bytes == 0 && time == 0; }
    bool isSize() const { return bytes == 1 && time == 0; }
    bool isTime() const { return bytes == 0 && time == 1; }
};

struct UnitOfMeasure {
    std::string_view name; ///< as Streamscope writes it
    Quantity one;
};

struct Formula {
    enum class Kind : std::uint8_t { Number, Variable, Operation };

    Formula() = default;
    /// Implicit, so that `chunk + 1` in a workload reads as it prints.
    Formula(std::int64_t integer) : isInteger(true), number(static_cast<double>(integer)) {}
    Formula(Formula left, std::string_view sign, Formula right);

    Kind kind = Kind::Number;
    bool isInteger = false; ///< so it divides as in C++. A scenario's numbers divide exactly
    Where where;
    double number = 0;                   ///< as written, in `unit`
    const UnitOfMeasure* unit = nullptr; ///< null for a plain number
    std::string text;                    ///< a variable's name, or an operator as C++ writes it
    Index line = none;                   ///< that declares the variable
    std::vector<Formula> operands;
};

/// `ready`, or `s[i + 1]`. The base is empty where the name is left out.
struct Name {
    std::string base{};
    std::optional<Formula> index{};
    Where where{};
};

inline constexpr std::string_view defaultStreamName = "default";
inline constexpr std::string_view perThreadStreamName = "per-thread";

struct ElementType {
    std::string_view name; ///< in C++
    std::int64_t bytes = 0;

    bool operator==(const ElementType&) const = default;
};
inline constexpr ElementType byteType{"char", 1};
inline constexpr ElementType wordType{"unsigned", 4};
inline constexpr ElementType floatType{"float", 4};

enum class Location { Device, Pageable, Pinned, WriteCombined };

/// Writes elements [first, last) of an input that starts at `data`.
using Fill = void (*)(void* data, std::int64_t first, std::int64_t last);

/// Inputs are filled once and never written. All else is poisoned before a checked repetition,
/// so a result left over from an earlier one cannot pass the check.
struct Buffer {
    std::string name;
    ElementType type;
    Location location = Location::Device;
    std::int64_t count = 0;
    Fill fill = nullptr;   ///< set for inputs
    bool isResult = false; ///< compared with the baseline's, and shown to the workload's check
    bool isZeroed = false; ///< in place of the poison
    std::int64_t uncheckedBytes = 0; ///< at the start of a result

    std::int64_t bytes() const { return count * type.bytes; }
    std::int64_t resultBytes() const { return isResult ? bytes() - uncheckedBytes : 0; }
    bool operator==(const Buffer&) const = default;
};

// These hold formulas in a Statement, and their values in a Call.

template <typename Number>
struct Address {
    std::size_t buffer = 0;
    Number offset = 0; ///< in elements
};
using Pointer = Address<Formula>;

/// Roughly what reading and writing one value in GPU memory takes, in steps of `mix`.
inline constexpr std::int64_t memoryAccessCost = 30;

/// What a kernel has to do, for bounding and predicting its time.
template <typename Number>
struct KernelWork {
    Number items = 0;     ///< the values that its threads work on, together
    Number steps = 0;     ///< for each item, in steps of `mix`
    Number rounds = 1;    ///< the items of the busiest thread
    Number linkBytes = 0; ///< what it moves over the host link, waste included
};

/// A real kernel takes its pointers, then its numbers as int64_t, then any padding.
template <typename Number>
struct KernelLaunch {
    std::string_view kernel{}; ///< empty for a scenario's, which only holds SMs for a time
    Number blocks = 0;
    Number threads = 0;
    std::vector<Number> numbers{}; ///< for a plan of cuFFT, the length and the batch
    KernelWork<Number> work{};
    std::int64_t padding = 0; ///< bytes
};

/// Elements that a call reads, or writes and perhaps reads.
struct BufferUse {
    Name buffer;
    bool writes = false;
    Formula first = 0;
    Formula count = wholeBuffer;
    bool isPiecewise = false; ///< as in Access
};

/// What the host does in one turn of a statement.
enum class Verb : std::uint8_t {
    // These give a stream work.
    Upload,
    Download,
    Copy,
    Memset,
    Kernel,
    Function,
    Fft,
    // These are the other calls on a stream.
    Record,
    Wait,
    Launch,
    // These are the host's.
    Work,
    Sync,
    AwaitEvent,
    Allocate,
    Free,
    Start,
    Join,
};

constexpr bool givesWork(Verb verb)
{
    return verb <= Verb::Fft;
}

constexpr bool movesBytes(Verb verb)
{
    return verb <= Verb::Memset;
}

enum class Construct : std::uint8_t {
    Call,
    Param,
    Let,
    For,
    If,
    Else, ///< only while parsing, as End is
    End,
    Graph,
    Thread,
    Stream,
    Queues,
    FftPlan,
};

struct Statement {
    Construct construct = Construct::Call;
    Verb verb = Verb::Work; ///< of a call
    Where where{};
    Name stream{};
    Name name{};      ///< of a variable, kernel, function, event, graph, thread or FFT plan
    Formula amount{}; ///< as an integer: the elements at the first pointer, or else bytes
    std::optional<Formula> share{};
    std::vector<Pointer> pointers{}; ///< a copy's target and source, or a kernel's arguments
    KernelLaunch<Formula> launch{};
    std::vector<BufferUse> uses{};
    bool isPageable = false;
    bool isBlocking = false; ///< cudaMemcpy or cudaMemset, and not its asynchronous form
    bool isNonBlocking = false;
    bool isUrgent = false;
    bool isPerThread = false;
    std::vector<Statement> body{};
    std::vector<Statement> otherwise{};
};

/// At its end the host joins its threads and syncs the device.
struct HostCode {
    bool isText = false; ///< else it is built
    std::vector<std::string> lines{};
    Index lineCount = 0; ///< more than the line of any statement
    std::vector<Statement> statements{};
    std::vector<Buffer> buffers{};
    std::int64_t workAreas = 0; ///< bytes of GPU memory that libraries allocate for themselves
    bool coldKernel = false;    ///< `transform` is loaded anew for every repetition

    Remark remark(Where where, std::string text) const;
    [[noreturn]] void fail(Where where, std::string text) const;
};

/// Any line ends will do, and a byte-order mark is dropped.
std::vector<std::string> splitLines(std::string_view text);
std::string joinLines(const std::vector<std::string>& lines);
/// The characters in so many bytes of UTF-8.
Index columnOf(std::string_view line, Index bytes);

} // namespace core
