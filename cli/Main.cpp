// The sdops command's options. It ends with 0, with 1 after a refusal, or with 2 after a wrong use.
#include <CLI/CLI.hpp>
#include <charconv>

#include "cli/Commands.h"
#include "libnd4j/Printable.h"

namespace {

using sd::cli::Options;
using sd::graph::Graph;

CLI::App* addCommand(CLI::App& app, const char* name, const char* description, Options& options) {
  CLI::App* command = app.add_subcommand(name, description);
  command->add_option("MODEL", options.model, "An .onnx, .pb or .fb file")->type_name("FILE")->required();
  return command;
}

sd::Device deviceNamed(const std::string& name) {
  if (name == "cpu") return sd::Device::host();
  if (name == "cuda") return sd::Device::cuda();
  constexpr std::string_view kPrefix = "cuda:";
  int index = -1;
  const char* end = name.data() + name.size();
  if (!name.starts_with(kPrefix) || std::from_chars(name.data() + kPrefix.size(), end, index).ptr != end || index < 0)
    throw CLI::ValidationError("--device", "'" + name + "' is not cpu, cuda or cuda:N");
  return sd::Device::cuda(index);
}

std::array<CLI::Option*, 6> addRunOptions(CLI::App* command, Options& options) {
  const auto setDevice = [&options](const std::string& name) { options.device = deviceNamed(name); };
  return {
      command->add_option("-i,--input", options.inputs, "An input's array")->type_name("NAME=FILE.npy"),
      command->add_option("-f,--fetch", options.fetches, "A value to compute, in place of the outputs")
          ->type_name("NAME"),
      command->add_option_function<int>("-t,--threads", &sd::setMaxThreads, "The default is one for each core")
          ->check(CLI::Range(1, 1024)),
      command->add_option_function<std::string>("-d,--device", setDevice, "Where it runs. The default is cpu")
          ->type_name("cpu|cuda|cuda:N"),
      command->add_flag("--bfloat16", options.usesBFloat16, "Multiply in bfloat16, if the CPU has the instructions"),
      command->add_option("--loop-limit", options.loopLimit, "The most turns that a run's loops take together")
          ->check(CLI::NonNegativeNumber)
          ->capture_default_str()};
}

CLI::Option* addShapeOption(CLI::App* command, Options& options) {
  return command->add_option("-s,--shape", options.shapes, "The extents of a made-up input; open ones are otherwise 1")
      ->type_name("NAME=1x128");
}

void addCommands(CLI::App& app, Options& options) {
  CLI::App* info =
      addCommand(app, "info", "Show a model's inputs, outputs, weights and ops, and what is unsupported", options);
  CLI::Option* plan = info->add_flag("--plan")->description("Run it once, and show its kernels instead");
  for (CLI::Option* option : addRunOptions(info, options)) option->needs(plan);
  addShapeOption(info, options)->needs(plan);
  info->callback(
      [&options, plan] { std::cout << (*plan ? sd::cli::planOf(options) : Graph::describe(options.model)); });

  CLI::App* run = addCommand(app, "run", "Run a model, and write each output as NAME.npy", options);
  addRunOptions(run, options);
  run->add_option("-o,--output", options.output, "The folder, which it makes")->type_name("DIR")->required();
  run->callback([&] { sd::cli::run(options); });

  CLI::App* convert = addCommand(app, "convert", "Save a model in ONNX's format or in SameDiff's", options);
  convert->add_option("OUT", options.output, "The .onnx or .fb file to write")->type_name("FILE")->required();
  convert->add_option("-f,--fetch", options.fetches, "A value to make an output, in place of the model's own")
      ->type_name("NAME");
  convert->callback([&] { sd::cli::convert(options); });

  CLI::App* bench = addCommand(app, "bench", "Time a model, and each of its ops", options);
  addRunOptions(bench, options);
  addShapeOption(bench, options);
  bench->add_option("--seconds", options.seconds, "How long to measure")->check(CLI::Range(0.0, 3600.0));
  bench->callback([&] { sd::cli::bench(options); });
}

int fail(const std::string& message, int status) {
  std::cerr << "sdops: " << sd::printable(message) << '\n';
  return status;
}

}  // namespace

int main(int count, char** words) try {
  Options options;
  CLI::App app("Runs ONNX, TensorFlow and SameDiff models.", "sdops");
  app.set_version_flag("--version", "sdops " SD_VERSION);
  app.require_subcommand(0, 1);
  addCommands(app, options);
  try {
    app.parse(count, words);
    if (app.get_subcommands().empty()) throw CLI::RequiredError("info, run, convert or bench");
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    return fail(std::string(error.what()) + "; --help shows the usage", 2);
  }
  return std::cout.flush() ? 0 : fail("cannot write to the standard output", 1);
} catch (const std::exception& error) {
  return fail(error.what(), 1);
}
