#pragma once
// What `record` and the tracer inside a program agree on. Each traced process appends its records
// to one trace file, and a line of one word to a status file whenever its state changes.

#include <array>

namespace core::injection {

inline constexpr const char* traceVariable = "STREAMSCOPE_TRACE_FILE";
inline constexpr const char* statusVariable = "STREAMSCOPE_STATUS_FILE";
/// Set for `--lines`, and for `--profiler-range`.
inline constexpr const char* linesVariable = "STREAMSCOPE_LINES";
inline constexpr const char* rangeVariable = "STREAMSCOPE_PROFILER_RANGE";
/// The innermost launcher's comes first: torchrun and mpirun are often started by srun.
inline constexpr std::array rankVariables{"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                          "SLURM_PROCID"};

inline constexpr const char* started = "started";
inline constexpr const char* usedCuda = "cuda";
/// All of its records are in the file.
inline constexpr const char* ended = "ended";
/// A sentence for the user follows the word.
inline constexpr const char* failed = "failed";
/// Its identity and its index in the trace follow the word.
inline constexpr const char* gpu = "gpu";
/// A process id follows the word, once for each program that had it.
inline constexpr const char* process = "process";
/// The program called cudaProfilerStart.
inline constexpr const char* profiled = "profiled";
/// The identity and the name of a GPU that large copies went to or from follow the word.
inline constexpr const char* copied = "copied";
/// A place's key, an address in a program or library, and that file's path follow the word. A stack
/// has a line for each frame, the innermost first.
inline constexpr const char* frame = "frame";
/// The tracer itself has written a place, of Python's.
inline constexpr const char* placed = "placed";

} // namespace core::injection
