#include "traced_program.hpp"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <gpuprobe/error.hpp>
#include <gpuprobe/report_io.hpp>
#include <memory>
#include <set>
#include <system_error>

#include "support/file.hpp"
#include "support/launcher.hpp"
#include "support/values.hpp"

namespace gpuprobe::cli {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): the command has one thread here

// The command holds the library's code itself, but the program needs it as a file. That is beside
// the command in a build or an installation, in a wheel's package, or where the loader looks.
std::string shared_library() {
  const std::string name = "libgpuprobe.so." GPUPROBE_SOVERSION;
  const std::filesystem::path root =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  for (const char* folder : {"lib*", "lib/*-linux-gnu", "lib*/python3*/*-packages/gpuprobe/lib"}) {
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
    if (glob((root / folder / name).c_str(), 0, nullptr, &found) == 0) return found.gl_pathv[0];
  }
  link_map* loaded = nullptr;
  if (void* handle = dlopen(name.c_str(), RTLD_LAZY);
      handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0)
    return std::filesystem::absolute(loaded->l_name);
  throw Error(ErrorCode::no_tracing,
              "a traced program has to load " + name + ", which is not in " +
                  (root / "lib").string() +
                  "; install it there, or add its folder to LD_LIBRARY_PATH");
}

class ReportFolder {
 public:
  ReportFolder()
      : path(std::filesystem::absolute(std::filesystem::temp_directory_path()) /
             "gpuprobe-XXXXXX") {
    if (mkdtemp(path.data()) == nullptr)
      throw Error(ErrorCode::io,
                  "cannot make " + path + ": " + std::generic_category().message(errno));
  }
  ~ReportFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  ReportFolder(const ReportFolder&) = delete;
  ReportFolder& operator=(const ReportFolder&) = delete;

  std::string path;
};

// A terminal sends its signals to the program itself, so only another process's are passed on.
int run_to_its_end(const std::vector<std::string>& words) {
  sigset_t ours;
  sigset_t before;
  sigemptyset(&ours);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&ours, signal);
  sigprocmask(SIG_BLOCK, &ours, &before);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));

  std::vector<char*> arguments;
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    values::refuse("cannot run " + values::quoted(words[0]) + ": " +
                   std::generic_category().message(error));

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t sent{};
    const int signal = sigwaitinfo(&ours, &sent);
    if (signal > 0 && signal != SIGCHLD && sent.si_code != SI_KERNEL) kill(child, signal);
  }
  // What is pending was meant for the program.
  for (const timespec none{}; sigtimedwait(&ours, nullptr, &none) > 0;) {
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  return status;
}

}  // namespace

TracedProgram run_traced(const std::vector<std::string>& words, std::chrono::milliseconds skip,
                         bool counters) {
  constexpr std::array hooks = {"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"};
  if (const char* other = std::getenv(hooks[0]); other != nullptr && *other != '\0') {
    throw Error(ErrorCode::no_tracing,
                std::string(hooks[0]) + " names another tool, and only one can watch a process");
  }
  const std::string library = shared_library();
  const ReportFolder folder;
  const std::chrono::nanoseconds from = std::chrono::system_clock::now().time_since_epoch() + skip;
  for (const char* hook : hooks) setenv(hook, library.c_str(), 1);
  setenv(trace_folder_variable, folder.path.c_str(), 1);
  setenv(trace_from_variable, std::to_string(from.count()).c_str(), 1);
  if (counters) setenv(trace_counters_variable, "1", 1);
  TracedProgram program{run_to_its_end(words)};
  for (const char* hook : hooks) unsetenv(hook);

  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(folder.path), {});
  for (const std::filesystem::path& path : files) {
    if (path.extension() == ".error") program.errors.push_back(file::read(path));
    if (path.extension() != ".json") continue;
    for (Report& report : load_reports(path)) program.reports.push_back(std::move(report));
  }
  return program;
}

void end_like(int wait_status) {
  static_cast<void>(std::fflush(nullptr));
  if (!WIFSIGNALED(wait_status)) std::exit(WEXITSTATUS(wait_status));
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  static_cast<void>(std::signal(WTERMSIG(wait_status), SIG_DFL));
  static_cast<void>(std::raise(WTERMSIG(wait_status)));
  std::_Exit(128 + WTERMSIG(wait_status));
}

// NOLINTEND(concurrency-mt-unsafe)

}  // namespace gpuprobe::cli
