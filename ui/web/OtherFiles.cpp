#include "ui/web/OtherFiles.h"

#include "core/import/Open.h"

namespace web {

core::Trace readAnyFile(const std::string& path)
{
    return admitted(core::readAnyFormat(path, {}, [](const std::string&) -> std::string {
        core::refuse("It is a Nsight Systems report, which only nsys can read. Run 'nsys export -t "
                     "sqlite' on it, and open the result.");
    }));
}

} // namespace web
