#include "ui/Widgets.h"

#include <QHeaderView>
#include <QMimeData>
#include <QScrollArea>
#include <QTimer>
#include <QToolButton>
#include <QTreeWidget>
#include <QUrl>

namespace ui {

QString joinedLines(const std::vector<std::string>& lines)
{
    QStringList list;
    for (const std::string& line : lines)
        list << qt(line);
    return list.join('\n');
}

QLabel* makeLabel(const QString& text, const char* role)
{
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setWordWrap(true);
    label->setProperty("role", role);
    return label;
}

QString menuText(QString text)
{
    return text.replace('&', "&&");
}

QToolButton* makeLink(const QString& text, const char* name)
{
    auto* button = new QToolButton;
    button->setText(text);
    button->setObjectName(name);
    button->setProperty("role", "link");
    return button;
}

QString plainTip(const QString& text)
{
    return "<p>" + text.toHtmlEscaped() + "</p>";
}

QScrollArea* makeScrollArea(QWidget* content)
{
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return area;
}

QTreeWidget* makePairList(const QString& accessibleName)
{
    auto* list = new QTreeWidget;
    list->setAccessibleName(accessibleName);
    list->setColumnCount(2);
    list->setHeaderHidden(true);
    list->setRootIsDecorated(false);
    list->setUniformRowHeights(true);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->header()->setStretchLastSection(false);
    list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    return list;
}

QTreeWidgetItem* addPair(QTreeWidget& list, const QString& name, const QString& value,
                         const QString& tip)
{
    auto* item = new QTreeWidgetItem(&list, {name, value});
    item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    for (const int column : {0, 1})
        item->setToolTip(column, plainTip(tip));
    return item;
}

QStringList filesIn(const QMimeData& data)
{
    QStringList files;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile())
            files << url.toLocalFile();
    }
    return files;
}

void afterThisEvent(QObject& owner, const std::function<void()>& action)
{
    auto* timer = new QTimer(&owner);
    timer->setSingleShot(true);
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the connection owns the copy
    QObject::connect(timer, &QTimer::timeout, &owner, [timer, action] {
        action();
        timer->deleteLater();
    });
    timer->start();
}

} // namespace ui
