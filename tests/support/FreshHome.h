#pragma once

#include "ui/workspace/files/Preferences.h"

#include <QTemporaryDir>
#include <gtest/gtest.h>

namespace test {

/// Points the settings, the cache and the workbooks at a temporary folder, and empties them before
/// each test, so that the tests neither read nor change the user's own.
class FreshHome : public testing::EmptyTestEventListener {
public:
    explicit FreshHome(const QTemporaryDir& home)
    {
        qputenv("XDG_CONFIG_HOME", QFile::encodeName(home.path()));
        qputenv("XDG_CACHE_HOME", QFile::encodeName(home.filePath("cache")));
        qputenv("XDG_DATA_HOME", QFile::encodeName(home.filePath("data")));
    }

private:
    void OnTestStart(const testing::TestInfo&) override
    {
        QFile::remove(ui::Preferences::file());
        for (const char* folder : {"XDG_CACHE_HOME", "XDG_DATA_HOME"})
            QDir(qEnvironmentVariable(folder) + "/streamscope").removeRecursively();
    }
};

} // namespace test
