#pragma once

#include "core/workload/Plan.h"

namespace core {

/// The index of one of the Plan's streams, or empty for the default stream.
using StreamRef = std::optional<Expr>;

struct Launch {
    std::string_view kernel;
    Expr blocks;
    Expr threads;
    StreamRef stream;
    std::vector<Pointer> pointers;
    std::vector<Expr> numbers;
    Expr cost; ///< one thread's work, in steps of `mix`
};

/// Writes a Plan the way one writes CUDA host code.
class PlanBuilder {
public:
    Expr constant(std::string name, std::int64_t value);
    /// Makes the streams and returns their number.
    Expr streams(std::int64_t count);
    Pointer buffer(Buffer buffer);

    Expr let(std::string name, const Expr& value);
    void loop(std::string counter, const Expr& turns, const std::function<void(const Expr&)>& body);

    void copyAsync(const Pointer& target, const Pointer& source, const Expr& count,
                   const StreamRef& stream);
    void launch(Launch launch);
    void syncDevice();

    Plan finish() &&;

private:
    Variable declare(std::string name, const Expr& value);
    void add(BasicCall<Expr> call);

    Plan m_plan;
    Block m_block; ///< the innermost one being written
};

} // namespace core
