#include "ui/whatif/WhatIfMenu.h"

#include "core/whatif/Offers.h"
#include "ui/Widgets.h"
#include "ui/panels/TablePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/workspace/Workspace.h"

#include <QMenu>

namespace ui {
namespace {

void addGroups(QMenu& menu, Workspace& workspace, const std::vector<core::OfferGroup>& groups)
{
    // While another run's chart is on its way, the one in view is not the one that edits go to.
    const RunId run = workspace.comparer().shown()->run.id;
    if (groups.empty() || workspace.player().isLocked())
        return;
    for (const auto& [label, offers] : groups) {
        QMenu* submenu = menu.addMenu("What if, for " + menuText(qt(label)));
        for (const core::OfferedChange& offer : offers) {
            submenu->addAction(menuText(qt(offer.label)), &workspace,
                               [&workspace, run, change = offer.change] {
                                   if (workspace.runs().current()->id == run)
                                       workspace.whatIfs().put(change);
                               });
        }
    }
    menu.addSeparator();
}

/// For a bar or a call. One of the original's, beside a what-if, counts too.
void addWhatIfsOfRecord(QMenu& menu, Workspace& workspace, core::Record record)
{
    const Shown& shown = *workspace.comparer().shown();
    if (record.source == core::Source::Baseline && shown.origins) {
        addGroups(menu, workspace,
                  offersFor(*shown.run.chart->trace, {core::Source::Operation, record.index},
                            record.index));
        return;
    }
    if (record.source == core::Source::Sampled) {
        addGroups(menu, workspace, {core::offersForFunction(shown.chart->nameOf(record))});
        return;
    }
    core::Index origin = record.index;
    if (shown.origins && record.source == core::Source::Operation)
        origin = shown.origins->operations[record.index];
    else if (shown.origins && record.source == core::Source::HostCall)
        origin = shown.origins->calls[record.index];
    addGroups(menu, workspace, offersFor(*shown.chart->trace, record, origin));
}

void addWhatIfsOfName(QMenu& menu, Workspace& workspace, core::Record record)
{
    if (record.source == core::Source::Operator)
        return;
    addGroups(menu, workspace,
              {offersForName(*workspace.comparer().shown()->chart->trace, record)});
}

void addWhatIfsOfRow(QMenu& menu, Workspace& workspace, const core::Row& row)
{
    if (row.lanes.empty())
        return;
    const core::Trace& trace = *workspace.comparer().shown()->chart->trace;
    const core::Index first = row.lanes.front().records.front();
    if (row.kind == core::RowKind::Stream)
        addGroups(menu, workspace, {offersForStream(trace, trace.operations[first].stream)});
    else if (row.kind == core::RowKind::Kernel ||
             (row.kind == core::RowKind::Engine && row.only != core::OperationKind::Kernel))
        addWhatIfsOfName(menu, workspace, {core::Source::Operation, first});
}

} // namespace

void offerWhatIfs(Workspace& workspace, TimelineView& timeline, TablePanel& operations,
                  TablePanel& summary)
{
    QObject::connect(&timeline, &TimelineView::menuOpening, &workspace,
                     [&](QMenu* menu, QPointF point) {
                         const core::Layout layout = timeline.chartLayout();
                         const std::optional<core::Hit> hit = layout.hit(point.x(), point.y());
                         if (hit && hit->record.index != core::none)
                             addWhatIfsOfRecord(*menu, workspace, hit->record);
                         else if (const auto row = layout.rowAt(point.y()))
                             addWhatIfsOfRow(*menu, workspace, layout.chart().rows[*row]);
                     });
    QObject::connect(
        &operations, &TablePanel::menuOpening, &workspace,
        [&](QMenu* menu, core::Record record) { addWhatIfsOfRecord(*menu, workspace, record); });
    QObject::connect(
        &summary, &TablePanel::menuOpening, &workspace,
        [&](QMenu* menu, core::Record record) { addWhatIfsOfName(*menu, workspace, record); });
}

} // namespace ui
