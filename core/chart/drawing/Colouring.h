#pragma once

#include "core/chart/layout/Layout.h"
#include "core/chart/model/Search.h"

namespace core {

/// Which ink each bar gets under a look, and the legend that says so.
class Colouring {
public:
    Colouring(const Chart& chart, const Look& look);

    Ink ink(const Row& row, Index record);
    /// All its records get one ink.
    bool isUniform(const Row& row) const;
    static Ink ink(OperationKind kind);
    std::vector<std::pair<Ink, std::string>> legend() const;

private:
    const Chart& m_chart;
    const Look& m_look;
    Search m_search;
};

} // namespace core
