#pragma once
// Whether an edit keeps a program's result, for findings and for what-ifs alike.

#include "core/program/Program.h"

#include <functional>

namespace core {

/// What an edit takes for granted about the data. With no question, it loosens no order.
struct Doubt {
    const char* question = "";  ///< for the program's author; with "yes", the edit is safe
    bool accessesAnswer = true; ///< exact accesses that make no race are such a "yes"
};

inline constexpr Doubt cutsData{
    "Does each part of the output need only its own part of the input?"};
inline constexpr Doubt dropsSync{
    "Do the host and the other streams leave the results alone until a later sync?"};
inline constexpr Doubt dropsWait{"Can the stream go on without the data that it waited for?"};
inline constexpr Doubt copiesMeanwhile{
    "Does the host leave each buffer alone from its copy's call until a later sync?"};
inline constexpr Doubt changesStream{
    "Does the moved work use no data that other streams use at the same time?"};
inline constexpr Doubt issuesSooner{
    "Is the data of these copies ready when the first of them is issued?"};

/// Of making these steps into graphs that are built once.
Doubt doubtOfGraphs(std::span<const Index> steps, const Program& program);

/// Whether any has a question.
bool loosensOrder(std::span<const Doubt> doubts);

/// For an edited Program that has no new race. `counts` is as for `knowsAccesses`.
SafetyCheck checkDoubts(std::span<const Doubt> doubts, const Program& original,
                        const Program& edited, const std::function<bool(Index task)>& counts = {});

/// Whole sentences, to stand before the gain. Empty if there is nothing to say.
std::string describeSafety(const SafetyCheck& check);

} // namespace core
