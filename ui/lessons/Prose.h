#pragma once
// A lesson's Markdown as rich text. HTML in it stays text, and its links are not followed.

#include "core/lesson/Lesson.h"

#include <QString>

#include <set>

class QTextDocument;

namespace ui {

void setProse(QTextDocument& document, const QString& markdown);
/// Its words without the marks, for a place that shows plain text.
QString plainProse(const std::string& markdown);

/// Colours each term's first use, and links it to its index in the glossary. Those in `seen` are
/// left out, and the new ones are added to it.
void linkTerms(QTextDocument& document, const std::vector<core::Term>& glossary,
               std::set<std::size_t>& seen);

/// "Set Streams to 4."
QString flipInstruction(const core::LessonRun& run);
/// What to tell the student where claims fail; else empty.
QString differenceNote(const core::LessonStep& step, const std::vector<std::string>& failed);

} // namespace ui
