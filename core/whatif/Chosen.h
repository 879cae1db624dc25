#pragma once
// Which steps and tasks of an edited Program a change's target means.

#include "core/whatif/WhatIfBase.h"

namespace core {

/// A call goes with its tasks, and a task with its call. Tasks that nothing submits are left out.
struct Chosen {
    std::vector<Index> steps;
    std::vector<Index> tasks;
};

/// A name means the kernels or calls that have it, whole or shortened. If none has, it means those
/// whose names contain it. Linear in the Program.
Chosen choose(const Target& target, const Scope& scope, const WhatIfBase& base,
              const Program& program);

/// The target that means this stream.
Target targetOf(const Stream& stream);

} // namespace core
