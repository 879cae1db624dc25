// A pipeline has so few chunks that its first upload and its last download, which nothing can
// hide, take much of its time.

#include "core/diagnosis/Descriptor.h"
#include "core/program/Pipelines.h"

#include <cmath>

namespace core::causes {
namespace {

std::optional<Suspect> fewChunks(const Subject& subject)
{
    constexpr std::size_t mostChunks = 3;
    constexpr Index better = 8;
    // Pieces of shorter chunks would cost as much to issue as they hid.
    constexpr double shortestChunk = 400'000;
    constexpr Wording wording{
        .title = "The pipeline has too few chunks",
        .summary = "With only {detail}, nothing hides the first chunk's upload or the last one's "
                   "download. Filling and draining the pipeline take {time}.",
        .advice = "Cut the same data into more, smaller chunks.",
        .code =
            "for (int c = 0; c < 8; ++c)  // upload, launch and download in stream[c % streams]",
        .idiom = Idiom::OnlyCuda};
    const Trace& trace = subject.trace;
    const auto isLongCopy = [](const Operation& op) {
        return crossesLink(op) && static_cast<double>(op.end - op.start) > shortestChunk / 8;
    };
    if (std::ranges::count_if(subject.part.operations.of(trace.operations), isLongCopy) < 2)
        return std::nullopt;
    const Program& program = subject.lifted.program;
    Evidence evidence(trace);
    std::size_t chunks = 0;
    const auto noteEnd = [&](const std::vector<Index>& chunk, TaskKind kind) {
        for (const Index step : chunk) {
            const Index task = program.steps[step].task;
            if (program.tasks[task].kind == kind)
                evidence.noteOperation(task, std::llround(program.tasks[task].time));
        }
    };
    for (const Pipeline& pipeline : findPipelines(program, subject.part.calls)) {
        const std::vector<Index>& first = pipeline.chunks.front();
        const auto stageAt = [&](Index step) {
            return stageOf(program.tasks[program.steps[step].task].kind);
        };
        if (pipeline.chunks.size() > mostChunks)
            return std::nullopt;
        if (stageAt(first.front()) == stageAt(first.back()) ||
            pipeline.time < shortestChunk * static_cast<double>(pipeline.chunks.size()))
            continue;
        noteEnd(first, TaskKind::Upload);
        noteEnd(pipeline.chunks.back(), TaskKind::Download);
        chunks = pipeline.chunks.size();
    }
    if (evidence.count == 0)
        return std::nullopt;
    const Index gpu = subject.schedule.gpuOf[trace.operations[evidence.worst.index].stream];
    Suspect suspect{
        Cause::FewChunks,
        wording,
        std::move(evidence),
        {edit::Rechunk{.chunks = better,
                       .multiprocessors = subject.lifted.gpus[gpu].knownMultiprocessors(),
                       .within = subject.within()}},
        cutsData,
        {"It is for 8 chunks, with a stream for each if each has one now."}};
    suspect.detail = formatCount(static_cast<std::int64_t>(chunks), "chunk");
    // With more chunks, any pipeline gains a little.
    suspect.leastGain = 0.15;
    return suspect;
}

} // namespace

Descriptor describeFewChunks()
{
    return {
        .name = "few-chunks", .label = "too few chunks", .detect = fewChunks, .isPlanned = false};
}

} // namespace core::causes
