#pragma once
// What `record` and the tracer inside a program agree on. Each traced process appends its records
// to one trace file, and a line of one word to a status file whenever its state changes.

namespace core::injection {

inline constexpr const char* traceVariable = "STREAMSCOPE_TRACE_FILE";
inline constexpr const char* statusVariable = "STREAMSCOPE_STATUS_FILE";

inline constexpr const char* started = "started";
inline constexpr const char* usedCuda = "cuda";
/// All of its records are in the file.
inline constexpr const char* ended = "ended";
/// A sentence for the user follows the word.
inline constexpr const char* failed = "failed";
/// Its identity and its index in the trace follow the word.
inline constexpr const char* gpu = "gpu";

} // namespace core::injection
