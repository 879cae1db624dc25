#pragma once
// Changes a scenario's lines. Lines and places are always those of the text as it was given.

#include "core/source/HostCode.h"

namespace core::scenario {

/// A statement with the blocks round it, outermost first.
struct Found {
    const Statement* statement = nullptr;
    std::vector<const Statement*> blocks{};

    const Statement* innermost(Construct construct) const;
};

class Rewriter {
public:
    explicit Rewriter(std::string_view text);

    const HostCode& scenario() const { return m_scenario; }
    Found find(Index line) const;
    std::string textAt(Where where) const;
    /// A name with this stem that the text does not hold yet.
    std::string freshName(const std::string& stem) const;

    /// Only before anything is added to that line.
    void replace(Where where, const std::string& text);
    void erase(Index line);
    /// Takes the line out, with the comments just above it, and returns them without their indents.
    /// Comments that open the text are about all of it, and stay.
    std::vector<std::string> take(Index line);
    void addBefore(Index line, const std::string& text);
    void addAfter(Index line, const std::string& text);
    /// After the line, in its stream.
    void addRecord(Index line, const std::string& event);
    /// Before the line, in its stream or on the host, in the turns in which all guards hold.
    void addWait(Index line, const std::string& event, const std::vector<std::string>& guards);

    std::string finish() &&;
    /// Throws an Error if the new text is no scenario.
    std::string checked() &&;

private:
    std::string indentOf(Index line) const;
    std::string streamOf(Index line) const;

    HostCode m_scenario;
    std::vector<std::string> m_lines; ///< an added line stays in the entry of its neighbour
};

} // namespace core::scenario
