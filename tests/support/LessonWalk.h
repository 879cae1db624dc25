#pragma once

#include "app/Installation.h"
#include "tests/support/WindowDriver.h"
#include "ui/panels/FindingsPanel.h"
#include "ui/workspace/course/Library.h"

#include <QComboBox>
#include <gmock/gmock.h>

namespace test {

/// Takes a lesson as a student does, flipping each switch in the form. Expects each run to stay
/// hidden until its question is answered, to be of this origin, and to bear out every claim.
class LessonWalk {
public:
    LessonWalk(WindowDriver& ui, const core::Lesson& lesson, const char* origin)
        : m_ui(ui), m_lesson(lesson), m_origin(origin)
    {
    }

    void walk()
    {
        m_ui.startLesson(m_lesson.id);
        for (const core::LessonStep& step : m_lesson.steps) {
            SCOPED_TRACE(m_lesson.id + ": " + step.title);
            ASSERT_EQ(m_ui.text("step-title"), step.title) << m_ui.banner("error");
            const core::LessonRun& run = m_lesson.runs.at(step.run.value_or(0));
            if (!step.options.empty())
                answer(step, run);
            if (step.startsRun && !run.flipped.empty())
                flip(run);
            if (step.goal > 0)
                solve(step);
            photograph();
            check(step, run);
            m_ui.click("lesson-next");
        }
        EXPECT_EQ(m_ui.text("progress-" + QString::fromStdString(m_lesson.id)), "✓");
    }

private:
    void answer(const core::LessonStep& step, const core::LessonRun& run)
    {
        photograph();
        if (step.startsRun) {
            EXPECT_FALSE(m_ui.find<ui::FindingsPanel>().isVisible());
            EXPECT_FALSE(m_ui.find<QPushButton>("run").isEnabled());
            EXPECT_EQ(m_ui.timeline().isVisible(), step.secret || !run.flipped.empty());
        }
        if (step.startsRun && run.workload != nullptr && !run.scenario) {
            EXPECT_EQ(m_ui.find<QWidget>("workload").isVisible(), !step.secret);
            EXPECT_EQ(m_ui.find<QWidget>("code").isVisible(), !step.secret);
        }
        m_ui.click(QString("option-%1").arg(step.answer));
        m_ui.click("lesson-answer");
    }

    void flip(const core::LessonRun& run)
    {
        const core::Parameter& parameter = run.workload->parameter(run.flipped);
        const QString key = QString::fromStdString(run.flipped);
        const QString value =
            QString::fromStdString(parameter.format(run.settings.values.at(run.flipped)));
        EXPECT_TRUE(m_ui.find<QWidget>(key).parentWidget()->property("pointed").toBool());
        if (parameter.choices.empty()) {
            m_ui.type(key, value + '\r');
        } else {
            auto& menu = m_ui.find<QComboBox>(key);
            while (menu.currentText() != value)
                QTest::keyClick(&menu, menu.currentIndex() < menu.findText(value) ? Qt::Key_Down
                                                                                  : Qt::Key_Up);
        }
        m_ui.settle();
    }

    void solve(const core::LessonStep& step)
    {
        photograph();
        const core::Chart& start = *m_ui.window.chart();
        EXPECT_TRUE(start.summary.gpuTime > step.goal || !start.trace->races.empty());
        EXPECT_EQ(m_ui.window.findChild<QWidget*>("lesson-next"), nullptr);
        m_ui.paste(QString::fromStdString(step.solution));
        EXPECT_THAT(m_ui.text("puzzle-verdict"), testing::HasSubstr("Solved"));
    }

    void check(const core::LessonStep& step, const core::LessonRun& run)
    {
        ASSERT_EQ(m_ui.banner("error"), "");
        const core::Chart& chart = *m_ui.window.chart();
        if (run.workload != nullptr && !run.scenario) {
            EXPECT_EQ(chart.trace->run.value_or(core::RunInfo()).requested, run.settings);
        }
        EXPECT_THAT(m_ui.text("lesson-origin"),
                    testing::StartsWith(run.workload == nullptr ? "A real recording"
                                        : run.gpu.empty()       ? m_origin
                                                                : "Predicted"));
        if (const auto* differs = m_ui.window.findChild<QLabel*>("lesson-differs"))
            ADD_FAILURE() << differs->text().toStdString();
        EXPECT_EQ(m_ui.timeline().look().spotlight != nullptr, !step.pointings.empty());
        EXPECT_EQ(m_ui.window.findChild<QLabel*>("changed-line") != nullptr,
                  step.ruleSince.has_value());
        std::string prose;
        for (const QLabel* label : m_ui.window.findChildren<QLabel*>("prose"))
            prose += label->accessibleName().replace(QChar::Nbsp, ' ').toStdString();
        EXPECT_THAT(prose,
                    testing::Not(testing::AnyOf(testing::HasSubstr("{"), testing::HasSubstr("…"))));
        if ((step.text + step.outcome).find("{time}") != std::string::npos && step.goal == 0) {
            EXPECT_THAT(prose, testing::HasSubstr(chart.summary.headline.at(0).value));
        }
    }

    /// For looking through the lessons by eye.
    void photograph()
    {
        if (const QString folder = qEnvironmentVariable("STREAMSCOPE_LESSON_PICTURES");
            !folder.isEmpty())
            m_ui.window.grab().save(
                QString("%1/%2-%3.png").arg(folder, m_lesson.id.c_str()).arg(m_pictures++));
    }

    WindowDriver& m_ui;
    const core::Lesson& m_lesson;
    const char* m_origin;
    int m_pictures = 0;
};

inline void walkEveryLesson(ui::Backend backend, const char* origin)
{
    const ui::Library library = ui::loadLibrary(app::recordingsFolder(), {});
    EXPECT_THAT(library.mistakes, testing::IsEmpty());
    EXPECT_EQ(library.lessons.size(), 32);
    WindowDriver ui(std::move(backend), app::recordingsFolder());
    for (const ui::SharedLesson& lesson : library.lessons)
        LessonWalk(ui, *lesson, origin).walk();
}

} // namespace test
