#pragma once
// Finds the alterations for the cures of one run's main phase, and predicts what they give.

#include "core/diagnosis/Assessment.h"
#include "core/trial/Altering.h"

namespace core::rerun {

struct Forecast {
    Nanos time = 0;
    Trace timeline{};
    /// Why reruns may prove too little of the result, from the recorded pointers; else empty.
    std::string doubt{};
};

class Planner {
public:
    /// The trace must have GPU work. It refers to the log, which is of the same run.
    Planner(Trace trace, const Log& log);
    Planner(const Planner&) = delete;
    Planner& operator=(const Planner&) = delete;

    const Trace& trace() const { return *m_base.original(); }
    const Part& part() const { return m_focus.part; }
    const NamedCalls& calls() const { return m_calls; }
    Assessment& assessment() { return m_assessment; }
    Diagnosis diagnose() const;

    Altering alter(Causes causes) const;
    Forecast predict(const Altering& altering) const;

private:
    std::string doubtAbout(const Program& edited) const;

    const Progress m_progress{};
    const WhatIfBase m_base;
    const Focus m_focus;
    Assessment m_assessment;
    const NamedCalls m_calls;
};

} // namespace core::rerun
