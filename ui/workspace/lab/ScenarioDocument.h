#pragma once

#include "core/scenario/Parser.h"
#include "ui/workspace/lab/Autosave.h"
#include "ui/workspace/lab/Experiment.h"

namespace ui {

/// The scenario in the editor. Each text that parses becomes the experiment; one that does not
/// leaves the experiment, and so the chart, as it was.
class ScenarioDocument : public QObject {
    Q_OBJECT

public:
    /// Makes a new text of the old one, or throws an Error that says why not. It runs on another
    /// thread.
    using Rewrite = std::function<std::string(const std::string&)>;

    explicit ScenarioDocument(Experiment& experiment);

    bool isOpen() const { return m_experiment.workload().isScenario(); }
    const std::string& text() const { return m_text; }
    const QString& title() const { return m_title; }
    /// Empty until it has a file.
    const QString& path() const { return m_path; }
    /// It differs from its file, or from what it started as.
    bool isModified() const { return m_text != m_original; }
    const std::optional<core::Remark>& problem() const { return m_problem; }
    /// Why the last gesture changed nothing.
    const QString& refusal() const { return m_refusal; }
    /// What became of unsaved text, until the next change.
    const QString& note() const { return m_note; }
    bool isBusy() const { return m_rewriting.isBusy() || m_copy.isBusy(); }

    /// Goes back to the text, or to the first template if there has been none.
    void open();
    /// A modified text that this replaces is kept among the earlier ones.
    void load(std::string text, const QString& title, const QString& path = {});
    /// The same for the text of a run that is in view already, so nothing is predicted.
    void restore(std::string text, const QString& title);
    /// False if no window left any unsaved text.
    bool recover();
    /// The text comes back at the next start if it is unsaved and in view now.
    void close();

    /// The editor's own changes.
    void type(std::string text);
    void setParam(const std::string& key, const core::Value& value);
    void rewrite(Rewrite change);
    /// Ignored unless it is of the text as it is now.
    void report(const std::string& text, const core::Remark& remark);
    void markSaved(const std::string& text, const QString& path);

signals:
    /// It is another scenario, so there is nothing to undo.
    void replaced();
    /// A slider or a gesture changed the text. With `continues`, it is one step with the last.
    void rewritten(bool continues);
    /// Its problem, its title or whether it is modified may have changed.
    void stateChanged();

private:
    enum class Then { Predict, Wait };

    void replace(std::string text, const QString& title, const QString& path, Then then);
    void follow(Then then, const QString& note = {});

    Experiment& m_experiment;

    std::string m_text;
    std::string m_original;
    QString m_title;
    QString m_path;
    std::optional<core::Remark> m_problem;
    QString m_refusal;
    QString m_note;
    std::string m_slidParam; ///< if the last change was that one's slider
    Autosave m_copy;
    Job m_rewriting;
};

} // namespace ui
