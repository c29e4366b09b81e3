#include "lint/io/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <future>
#include <system_error>

#include "lint/io/descriptor.h"
#include "lint/io/files.h"

namespace podberth {
namespace {

struct Pipe {
  static Pipe open() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
  }

  Descriptor reader;
  Descriptor writer;
};

// Reads both to their ends together, since the program may fill either while we wait on the other. Pass -1 for a pipe
// that is not ours to read. Returns false if the program fell silent.
bool drain(int output, int errors, std::optional<std::chrono::milliseconds> patience, ProcessResult& result) {
  std::array<pollfd, 2> open{{{output, POLLIN, 0}, {errors, POLLIN, 0}}};
  std::array<char, 65536> buffer{};
  while (open[0].fd >= 0 || open[1].fd >= 0) {
    const int ready = ::poll(open.data(), open.size(), patience ? static_cast<int>(patience->count()) : -1);
    if (ready == 0) return false;
    if (ready < 0) continue;
    for (pollfd& one : open) {
      if (one.revents == 0) continue;
      const ssize_t count = ::read(one.fd, buffer.data(), buffer.size());
      if (count > 0)
        (&one == open.data() ? result.output : result.errors).append(buffer.data(), static_cast<std::size_t>(count));
      if (count == 0 || (count < 0 && errno != EINTR)) one.fd = -1;
    }
  }
  return true;
}

}  // namespace

std::optional<ProcessResult> runProgram(Strings arguments, const RunOptions& options) {
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  Pipe output = Pipe::open();
  Pipe errors = Pipe::open();
  const bool attended = options.interactive && ::isatty(STDIN_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0;

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, output.writer.get(), STDOUT_FILENO);
  if (!attended) {
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, errors.writer.get(), STDERR_FILENO);
  }
  pid_t child = 0;
  const int failure = ::posix_spawnp(&child, arguments.front().c_str(), &actions, nullptr, argv.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (failure == ENOENT) return std::nullopt;
  if (failure != 0) return ProcessResult{.errors = std::generic_category().message(failure)};

  output.writer.close();
  errors.writer.close();
  std::future<SourcePtr> source;
  if (!options.sourceName.empty()) {
    source = std::async(std::launch::async, [&] {
      // Closing the pipe ends the program if its output cannot be kept.
      const Descriptor reader(output.reader.release());
      return readStream(reader.get(), options.sourceName);
    });
  }
  ProcessResult result;
  if (!drain(source.valid() ? -1 : output.reader.get(), errors.reader.get(), attended ? std::nullopt : options.patience,
             result)) {
    ::kill(child, SIGKILL);
    result.errors = fmt::format("{} gave no answer in {} s", arguments.front(), options.patience->count());
  }
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  result.succeeded = status == 0;
  if (source.valid()) result.source = source.get();
  return result;
}

}  // namespace podberth
