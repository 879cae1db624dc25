#pragma once
// A Book as JSON. These run on any thread.

#include "ui/workspace/workbook/Book.h"

namespace ui {

/// Gives what stands for the trace in the JSON. `path` is of a file that holds it, or is empty.
using TraceKeeper =
    std::function<QJsonValue(const std::shared_ptr<const core::Trace>& trace, const QString& path)>;
/// The reverse. Null for a trace that cannot be read; its run or its figure is then left out.
using TraceFetcher = std::function<std::shared_ptr<const core::Trace>(const QJsonValue& kept)>;

QJsonObject toJson(const Book& book, const TraceKeeper& keep);
/// Throws an Error if it is from a later release.
Book bookFrom(const QJsonObject& json, const TraceFetcher& fetch, const core::Progress& progress);

/// A look's rows.
QJsonObject rowsToJson(const core::Look& look);
void takeRows(const QJsonValue& json, core::Look& look);

} // namespace ui
