#include "core/scenario/LineParser.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace core::scenario {
namespace {

/// As it is written, and as C++ writes it.
using Operator = std::pair<std::string_view, std::string_view>;

constexpr std::array<Operator, 6> comparisons{
    {{"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="}, {"<", "<"}, {">", ">"}}};
constexpr std::array<Operator, 4> sums{{{"+", "+"}, {"-", "-"}, {"−", "-"}, {"–", "-"}}};
constexpr std::array<Operator, 5> products{
    {{"*", "*"}, {"/", "/"}, {"%", "%"}, {"×", "*"}, {"÷", "/"}}};

constexpr std::string_view aSize = "a size such as 100MB";
constexpr std::string_view aSizeOrTime = "a size such as 100MB, a time such as 3ms";
constexpr std::string_view aTime = "a time such as 3ms";
constexpr std::string_view aNumber = "a number";

class LineParser {
public:
    explicit LineParser(Scanner& in) : m_in(in) {}

    Statement read() &&
    {
        const Index from = m_in.position();
        if (m_in.targetFollows() || !readStructure())
            readCall();
        m_statement.where = m_in.since(from);
        require(m_in.end());
        return std::move(m_statement);
    }

private:
    void require(bool found)
    {
        if (!found)
            m_in.fail();
    }

    bool verb(std::string_view keyword, Verb meaning)
    {
        const bool found = m_in.word(keyword);
        m_statement.verb = found ? meaning : m_statement.verb;
        return found;
    }

    bool construct(std::string_view keyword, Construct meaning)
    {
        const bool found = m_in.word(keyword);
        m_statement.construct = found ? meaning : m_statement.construct;
        return found;
    }

    bool flag(std::string_view keyword, bool& value, bool meaning = true)
    {
        const bool found = m_in.word(keyword);
        value = found ? meaning : value;
        return found;
    }

    std::string_view takeOperator(std::span<const Operator> operators)
    {
        for (const auto& [written, meaning] : operators) {
            if (m_in.sign(written))
                return meaning;
        }
        return {};
    }

    Formula operation(std::string_view sign, Index from, Formula left, Formula right) const
    {
        Formula joined(std::move(left), sign, std::move(right));
        joined.where = m_in.since(from);
        return joined;
    }

    Formula operand(std::string_view wanted, std::size_t depth)
    {
        const Index from = m_in.position();
        if (depth > mostNesting)
            m_in.fail(m_in.since(from),
                      fmt::format("brackets and signs may nest {} deep at most.", mostNesting));
        if (m_in.sign("-"))
            return operation("*", from, -1, operand(wanted, depth + 1));
        if (m_in.sign("(")) {
            Formula inner = sum(wanted, depth + 1);
            require(m_in.listedSign(")", "')'"));
            inner.where = m_in.since(from);
            return inner;
        }
        if (std::optional<Formula> number = m_in.number(wanted))
            return std::move(*number);
        Formula variable;
        variable.kind = Formula::Kind::Variable;
        variable.text = m_in.name(Role::Variable, "a param's name");
        variable.where = m_in.since(from);
        require(!variable.text.empty());
        return variable;
    }

    /// Operators of one rank, from left to right.
    template <typename Next>
    Formula chain(std::span<const Operator> operators, std::string_view wanted, const Next& next)
    {
        const Index from = m_in.position();
        Formula formula = next(wanted);
        for (auto sign = takeOperator(operators); !sign.empty(); sign = takeOperator(operators)) {
            Formula right = next(aNumber);
            formula = operation(sign, from, std::move(formula), std::move(right));
        }
        return formula;
    }

    Formula sum(std::string_view wanted, std::size_t depth = 0)
    {
        return chain(sums, wanted, [this, depth](std::string_view term) {
            return chain(products, term,
                         [this, depth](std::string_view factor) { return operand(factor, depth); });
        });
    }

    Formula comparison()
    {
        const Index from = m_in.position();
        Formula left = sum(aNumber);
        std::string_view sign = takeOperator(comparisons);
        if (sign.empty()) {
            require(m_in.listedSign("=", "a comparison such as == or <"));
            sign = "==";
        }
        Formula right = sum(aNumber);
        return operation(sign, from, std::move(left), std::move(right));
    }

    Name plainName(Role role, std::string_view description)
    {
        const Index from = m_in.position();
        Name read{m_in.name(role, description)};
        require(!read.base.empty());
        read.where = m_in.since(from);
        return read;
    }

    Name name(Role role, std::string_view description)
    {
        Name read = plainName(role, description);
        if (m_in.sign("[")) {
            read.index = sum(aNumber);
            require(m_in.listedSign("]", "']'"));
            read.where = m_in.since(read.where.from);
        }
        return read;
    }

    Name streamName()
    {
        const Index from = m_in.position();
        for (const std::string_view special : {defaultStreamName, perThreadStreamName}) {
            if (m_in.word(special))
                return {.base = std::string(special), .where = m_in.since(from)};
        }
        return name(Role::Stream, "a stream's name");
    }

    bool readStructure()
    {
        if (construct("param", Construct::Param) || construct("let", Construct::Let)) {
            m_statement.name = plainName(Role::Variable, "a name");
            require(m_in.listedSign("=", "'='"));
            m_statement.amount = sum("a number, a size, a time");
        } else if (construct("stream", Construct::Stream)) {
            readStreamOptions();
        } else if (construct("queues", Construct::Queues)) {
            m_statement.amount = sum(aNumber);
        } else if (readOpening()) {
            // Whoever writes Python will put one there.
            m_in.sign(":");
        } else {
            return construct("else", Construct::Else) || construct("end", Construct::End);
        }
        return true;
    }

    bool readOpening()
    {
        if (construct("for", Construct::For)) {
            m_statement.name = plainName(Role::Variable, "a name for the counter");
            require(m_in.word("in"));
            m_statement.amount = sum("the number of turns");
        } else if (construct("if", Construct::If)) {
            m_statement.amount = comparison();
        } else if (construct("graph", Construct::Graph)) {
            m_statement.name = name(Role::Graph, "a name for the graph");
        } else if (construct("thread", Construct::Thread)) {
            m_statement.name = name(Role::Thread, "a name for the thread");
        } else {
            return false;
        }
        return true;
    }

    void readStreamOptions()
    {
        Statement& declared = m_statement;
        declared.stream = streamName();
        if (declared.stream.base == perThreadStreamName)
            m_in.fail(declared.stream.where, "the per-thread stream has no options.");
        if (declared.stream.base == defaultStreamName) {
            require(flag(perThreadStreamName, declared.isPerThread));
            return;
        }
        while (flag("non-blocking", declared.isNonBlocking) ||
               flag("blocking", declared.isNonBlocking, false) ||
               flag("high-priority", declared.isUrgent) ||
               flag("low-priority", declared.isUrgent, false)) {
        }
    }

    void readCall()
    {
        const Index from = m_in.position();
        const bool isHost = m_in.word("host");
        m_statement.stream = isHost ? Name{.where = m_in.since(from)} : streamName();
        require(m_in.listedSign(":", "':' after the stream's name"));
        if (isHost)
            readHostCall();
        else
            readStreamCall();
    }

    bool readCopy()
    {
        if (!verb("upload", Verb::Upload) && !verb("download", Verb::Download))
            return false;
        m_statement.amount = sum(aSizeOrTime);
        while (flag("pageable", m_statement.isPageable) ||
               flag("pinned", m_statement.isPageable, false) ||
               flag("blocking", m_statement.isBlocking) || readBuffers()) {
        }
        return true;
    }

    void readStreamCall()
    {
        if (readCopy())
            return;
        if (verb("kernel", Verb::Kernel) || verb("function", Verb::Function)) {
            readTimed();
        } else if (verb("memset", Verb::Memset) || verb("copy", Verb::Copy)) {
            m_statement.amount = sum(aSizeOrTime);
            while (readBuffers()) {
            }
        } else if (verb("record", Verb::Record) || verb("wait", Verb::Wait)) {
            m_statement.name = name(Role::Event, "an event's name");
        } else {
            require(verb("launch", Verb::Launch));
            m_statement.name = name(Role::Graph, "a graph's name");
        }
    }

    void readTimed()
    {
        if (m_in.labelFollows())
            m_statement.name = plainName(Role::Label, "a name");
        m_statement.amount = sum(aTime);
        while (readShare() || readBuffers()) {
        }
    }

    bool readShare()
    {
        if (m_statement.verb != Verb::Kernel || !m_in.word("share"))
            return false;
        m_in.sign("=");
        m_statement.share = sum("a share such as 50%");
        return true;
    }

    bool readBuffers()
    {
        const bool reads = m_in.word("reads");
        if (!reads && !m_in.word("writes"))
            return false;
        m_in.sign("=");
        do {
            // What it reads comes first.
            std::vector<BufferUse>& uses = m_statement.uses;
            uses.insert(reads ? std::ranges::lower_bound(uses, true, {}, &BufferUse::writes)
                              : uses.end(),
                        {name(Role::Buffer, "a buffer's name"), !reads});
        } while (m_in.sign(","));
        return true;
    }

    void readHostCall()
    {
        if (verb("work", Verb::Work)) {
            readTimed();
        } else if (verb("sync", Verb::Sync)) {
            m_statement.stream = m_in.end() ? Name() : streamName();
        } else if (verb("wait", Verb::AwaitEvent)) {
            m_statement.name = name(Role::Event, "an event's name");
        } else if (verb("allocate", Verb::Allocate)) {
            m_statement.amount = sum(aSize);
        } else if (verb("join", Verb::Join)) {
            m_statement.name = m_in.end() ? Name() : name(Role::Thread, "a thread's name");
        } else if (!verb("free", Verb::Free)) {
            // It is cudaMemcpy.
            require(readCopy());
            m_statement.stream.base = defaultStreamName;
            m_statement.isBlocking = true;
        }
    }

    Scanner& m_in;
    Statement m_statement;
};

} // namespace

Statement parseStatement(Scanner& in)
{
    return LineParser(in).read();
}

} // namespace core::scenario
