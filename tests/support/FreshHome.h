#pragma once

#include "ui/workspace/files/Preferences.h"

#include <QTemporaryDir>
#include <gtest/gtest.h>

namespace test {

/// Points the settings and the cache at a temporary folder, and empties them before each test, so
/// that the tests neither read nor change the user's own.
class FreshHome : public testing::EmptyTestEventListener {
public:
    explicit FreshHome(const QTemporaryDir& home)
    {
        qputenv("XDG_CONFIG_HOME", QFile::encodeName(home.path()));
        qputenv("XDG_CACHE_HOME", QFile::encodeName(home.filePath("cache")));
    }

private:
    void OnTestStart(const testing::TestInfo&) override
    {
        QFile::remove(ui::Preferences::file());
        QDir(qEnvironmentVariable("XDG_CACHE_HOME") + "/streamscope").removeRecursively();
    }
};

} // namespace test
