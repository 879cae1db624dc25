#pragma once
// Changes that a programmer could make, as values. Each is linear in the Program to apply.
//
// Edits name steps and tasks by their indices in the unedited Program. All but Reorder and Split
// keep those indices, and `applyEdits` applies these two last, so any list of edits can be
// combined.

#include "core/program/Program.h"

#include <span>
#include <variant>

namespace core {
namespace edit {

/// Pins the host side of these copies, so that asynchronous ones return at once.
struct Pin {
    std::vector<Index> tasks;
    /// Bytes per nanosecond from and to pinned memory. With 0, the copies keep their times.
    double uploadRate = 0;
    double downloadRate = 0;
};

/// Keeps these calls from holding the host. One that submits work stays, asynchronous and at its
/// usual cost. Any other is left out.
struct Unblock {
    std::vector<Index> steps;
};

/// Puts tasks, and calls that record an event, in other streams.
struct Move {
    struct Target {
        Index index;
        Index stream;
    };
    std::vector<Target> tasks{};
    std::vector<Target> eventSteps{};
};

/// Cuts the host's own work before these calls to `longest`.
struct ShortenWork {
    std::vector<Index> steps;
    double longest = 0;
};

struct ScaleTasks {
    std::vector<Index> tasks;
    double factor = 1;
};

/// Launches each unbroken run of these calls as one graph.
struct Capture {
    std::vector<Index> steps;
};

/// Makes one copy for each stream and direction of each unbroken run of these copy calls.
struct Gather {
    std::vector<Index> steps;
    double rate = 1; ///< bytes per nanosecond
};

/// Sets CUDA_DEVICE_MAX_CONNECTIONS.
struct SetQueues {
    std::int64_t queues = 8;
};

enum class IssueOrder { ChunkByChunk, StageByStage };

/// Issues each unbroken run of asynchronous calls in this order. Every stream keeps its own.
struct Reorder {
    IssueOrder order = IssueOrder::StageByStage;
};

/// Turns one stream's rounds of upload, compute and download into a pipeline over new streams.
/// With 4 chunks, one round is cut in 4 pieces, two rounds in a row in 2 each, and more stay whole.
/// The copies become pinned and asynchronous, and keep their speed. Syncs within a round go, and
/// the others wait for all the new streams. Kernels keep their order, so only copies overlap them.
struct Split {
    Index stream = 0;
    Index chunks = 4; ///< at least 1; also the number of new streams
    /// Pieces of a shorter task would cost as much to issue as they hid. So such a copy is not a
    /// stage, and a round whose tasks are shorter on average is not cut.
    double shortestTask = 0;
};

void apply(const Pin& edit, Program& program);
void apply(const Unblock& edit, Program& program);
void apply(const Move& edit, Program& program);
void apply(const ShortenWork& edit, Program& program);
void apply(const ScaleTasks& edit, Program& program);
void apply(const Capture& edit, Program& program);
void apply(const Gather& edit, Program& program);
void apply(const SetQueues& edit, Program& program);
void apply(const Reorder& edit, Program& program);
void apply(const Split& edit, Program& program);

} // namespace edit

using Edit = std::variant<edit::Pin, edit::Unblock, edit::Move, edit::ShortenWork, edit::ScaleTasks,
                          edit::Capture, edit::Gather, edit::SetQueues, edit::Reorder, edit::Split>;

void applyEdits(std::span<const Edit> edits, Program& program);

} // namespace core
