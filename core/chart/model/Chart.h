#pragma once

#include "core/base/Progress.h"
#include "core/chart/model/EventMarks.h"
#include "core/chart/model/Folds.h"
#include "core/chart/model/Row.h"
#include "core/chart/summary/Callers.h"
#include "core/chart/summary/Summary.h"
#include "core/diagnosis/Diagnosis.h"
#include "core/trace/NameTotals.h"
#include "core/trace/Names.h"

#include <span>

namespace core {

/// A trace with all that drawing it needs, whatever the zoom. Linear to build; then immutable.
struct Chart {
    std::shared_ptr<const Trace> trace;
    Comparison baseline;
    std::shared_ptr<const Trace> prediction; ///< of a measured run, to lay beside it; may be null
    std::shared_ptr<const Trace> beside;     ///< that, or the ideal GPU's timeline in its place
    Phases phases;
    Index phase = none;               ///< the chosen one, which the baseline is lined up with
    Focus focus;                      ///< that phase, or a narrower choice
    std::vector<Activity> activities; ///< of the whole trace, for drawing
    std::vector<Activity> focused;
    Summary summary;                      ///< of the focus
    Diagnosis diagnosis;                  ///< of the focus
    bool isJudged = false;                ///< else the diagnosis is empty
    NameTotals totals;                    ///< of the whole trace
    std::vector<std::string> kernelNames; ///< by name: short, and distinct
    Callers callers;
    std::vector<HostCall> sampled; ///< the bars of the host's functions
    Folds folds;
    std::span<const Row> rows;
    std::shared_ptr<const std::vector<Row>> rowStore; ///< shared with the chart that gets findings
    std::vector<Index> streamRanks; ///< by stream: its place among the rows of streams
    std::vector<Index> streamRows;  ///< by stream; `none` for one without a row
    std::vector<EventMark> events;
    /// By operation: what each copy that other work slowed would have taken alone.
    std::vector<std::pair<Index, Nanos>> slowedCopies;
    std::shared_ptr<const DataMap> data; ///< null if it is not known, and until the chart is judged
    std::vector<OperationKind> kinds;    ///< by operation; small enough to stay in the cache
    std::vector<Index> submitted;        ///< by host call: its first operation, or `none`
    Nanos baselineShift = 0; ///< starts the baseline's GPU work where the trace's starts
    Nanos predictionShift = 0;
    Span work;      ///< the view to open on: the chosen phase
    Span workAlone; ///< the same without the baseline
    Span allWork;   ///< all phases that have GPU work
    Span extent;    ///< everything

    bool showsIdeal() const { return beside != prediction; }
    /// It is of a what-if, and its baseline is the trace that was edited.
    bool showsOriginal() const
    {
        return trace->whatIf && baseline.trace && baseline.trace == trace->baseline;
    }
    /// On the chart's axis.
    Span spanOf(Record record) const;
    /// Null for a record of the host.
    const Operation* operationOf(Record record) const;
    const Trace& traceOf(Record record) const;
    /// A kernel's full name, "upload", "cudaMalloc".
    std::string_view nameOf(Record record) const;
    /// The same, with a kernel's name cut short.
    std::string shortNameOf(Record record) const;
    /// The host call that is this record or that submitted it; else `none`.
    Index callOf(Record record) const;
};

/// Records. The findings of so many take about 0.1 s.
inline constexpr std::size_t judgedInABlink = 200'000;

/// What a chart's figures and findings are about.
struct ChosenPart {
    Index phase = none; ///< the main one, if the trace has no such phase
    /// Narrows it further. It is given the trace, off the UI thread.
    std::function<Focus(const Trace&)> narrow{};
    bool withIdeal = false; ///< lays the ideal GPU beside it, and accounts for the difference
    /// With more records, the findings, which take most of the time, are left to `withFindings`.
    std::size_t mostJudgedAtOnce = SIZE_MAX;
};

std::shared_ptr<const Chart> makeChart(std::shared_ptr<const Trace> trace,
                                       const Progress& progress = {},
                                       const std::optional<Comparison>& chosen = {},
                                       std::shared_ptr<const Trace> prediction = {},
                                       const ChosenPart& part = {});

/// The chart itself, if it is judged already.
std::shared_ptr<const Chart> withFindings(std::shared_ptr<const Chart> chart,
                                          const Progress& progress = {});

} // namespace core
