#pragma once

#include "core/trace/Change.h"

#include <QFrame>

class QCheckBox;

namespace ui {

struct Knob;
class Paragraph;
class ParameterField;
class WhatIfs;

/// One entry of the list of edits: its switch, its sliders, its gain and what it assumes. It lasts
/// while its numbers change, so that a slider can be dragged.
class EditCard : public QFrame {
public:
    EditCard(WhatIfs& whatIfs, std::size_t index, const core::Change& change);

    bool isFor(const core::Change& change) const;
    /// `outcome` is null while the simulation has none for this entry.
    void present(const core::Change& change, const QString& title,
                 const core::ChangeOutcome* outcome);

private:
    core::Change m_change;
    QCheckBox* m_switch;
    Paragraph* m_title;
    Paragraph* m_gain;
    Paragraph* m_safety;
    Paragraph* m_assumes;
    Paragraph* m_code;
    std::vector<std::pair<const Knob*, ParameterField*>> m_fields;
};

} // namespace ui
