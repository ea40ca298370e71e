#pragma once

#include <string_view>

// The functions that an exported program has, where it calls them.
namespace weir {

inline constexpr std::string_view kExpandHelper = R"py(
def expand(text):
    """Fills in ${NAME} and ${NAME:-default} from the driver's environment."""

    def value(match):
        if match[0] == "$${":
            return "${"
        name, has_default, default = match[1].partition(":-")
        return (os.environ.get(name) or default) if has_default else os.environ[name]

    return re.sub(r"\$\$\{|\$\{([^}]*)\}", value, text)

)py";

inline constexpr std::string_view kPathHelper = R"py(
def path(text):
    """Hadoop's name for a path. One without a scheme is local, and starts at FOLDER."""
    if re.match(r"file:/|\w+://", text):
        return re.sub(r"^s3n?://", "s3a://", text.rstrip("/"))
    return "file:" + os.path.normpath(os.path.join(FOLDER, text))

)py";

inline constexpr std::string_view kGuardHelper = R"py(
def require_own_output(spark, output, checkpoint):
    """Spark would silently skip the batches that another checkpoint has logged in the output folder."""

    def exists(name):
        file = spark._jvm.org.apache.hadoop.fs.Path(name)
        return file.getFileSystem(spark._jsparkSession.sessionState().newHadoopConf()).exists(file)

    if exists(output + "/_spark_metadata/") and not (checkpoint and exists(checkpoint + "/offsets")):
        raise SystemExit("The sink's folder holds the output of another checkpoint: choose a new path.")

)py";

}  // namespace weir
