#include "ui/workspace/lab/ScenarioDocument.h"

#include "core/scenario/Assist.h"
#include "core/workload/ScenarioWorkload.h"
#include "ui/Text.h"

namespace ui {

ScenarioDocument::ScenarioDocument(Experiment& experiment) : m_experiment(experiment)
{
    connect(&m_rewriting, &Job::failed, this, [this](core::Fault, const QString& message) {
        m_refusal = message;
        emit stateChanged();
    });
}

void ScenarioDocument::open()
{
    const core::scenario::Template& first = core::scenario::templates().front();
    if (m_title.isEmpty())
        load(std::string(first.text), qt(first.title));
    else
        follow(Then::Predict);
}

void ScenarioDocument::replace(std::string text, const QString& title, const QString& path,
                               Then then)
{
    const QString note =
        isModified() ? "Your unsaved text of “" + m_title + "” is kept under New." : "";
    m_copy.setAside();
    m_original = m_text = std::move(text);
    m_title = title;
    m_path = path;
    emit replaced();
    follow(then, note);
}

void ScenarioDocument::load(std::string text, const QString& title, const QString& path)
{
    replace(std::move(text), title, path, Then::Predict);
}

void ScenarioDocument::restore(std::string text, const QString& title)
{
    if (text == m_text)
        follow(Then::Wait);
    else
        replace(std::move(text), title, {}, Then::Wait);
}

bool ScenarioDocument::recover()
{
    const std::optional<Autosave::Text> left = m_copy.adopt();
    if (!left)
        return false;
    m_text = left->text;
    m_title = left->title;
    emit replaced();
    follow(Then::Predict, "This text was not saved when Streamscope last ended.");
    return true;
}

void ScenarioDocument::close()
{
    if (!isOpen())
        m_copy.setAside();
}

void ScenarioDocument::follow(Then then, const QString& note)
{
    m_note = note;
    m_problem.reset();
    m_refusal.clear();
    m_slidParam.clear();
    if (isModified())
        m_copy.keep({m_text, m_title});
    else
        m_copy.drop();
    try {
        const core::Workload workload = core::scenarioWorkload(m_text, m_title.toStdString());
        if (then == Then::Predict)
            m_experiment.choose(workload);
        else
            m_experiment.restore(workload, {});
    } catch (const core::TextError& error) {
        m_problem = error.remark();
        if (!isOpen())
            m_experiment.restore(core::scenarioWorkload({}, m_title.toStdString()), {});
    }
    emit stateChanged();
}

void ScenarioDocument::type(std::string text)
{
    if (text == m_text)
        return;
    m_text = std::move(text);
    follow(Then::Predict);
}

void ScenarioDocument::setParam(const std::string& key, const core::Value& value)
{
    // The sliders are those of the last text that parsed.
    if (m_experiment.workload().scenario != m_text)
        return;
    m_text = scenarioText(m_experiment.workload(), {{{key, value}}});
    emit rewritten(m_slidParam == key);
    follow(Then::Predict);
    m_slidParam = key;
}

void ScenarioDocument::rewrite(Rewrite change)
{
    m_rewriting.start(
        [this, before = m_text, change = std::move(change)](const core::Progress&) -> Job::Finish {
            return [this, before, after = change(before)] {
                if (m_text != before || after == before)
                    return;
                m_text = after;
                emit rewritten(false);
                follow(Then::Predict);
            };
        });
}

void ScenarioDocument::report(const std::string& text, const core::Remark& remark)
{
    if (text != m_text)
        return;
    m_problem = remark;
    emit stateChanged();
}

void ScenarioDocument::markSaved(const std::string& text, const QString& path)
{
    m_original = text;
    m_path = path;
    const QString name = QFileInfo(path).fileName();
    const bool isRenamed = std::exchange(m_title, name) != name;
    if (!isOpen()) {
        m_copy.drop();
        return;
    }

    follow(isRenamed ? Then::Predict : Then::Wait);
}

} // namespace ui
