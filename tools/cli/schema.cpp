#include "commands.hpp"
#include "navforge/engine/io/map/point_csv.hpp"
#include "navforge/engine/jobs/drive/drive_log.hpp"
#include "navforge/engine/jobs/fuse/options.hpp"
#include "navforge/engine/jobs/receive/output.hpp"

namespace navforge::cli {
namespace {

struct SchemaArguments {
  bool markdown = false;
  bool columns = false;
};

std::string column_reference() {
  std::string page =
      "# CSV columns\n\n"
      "This page lists the columns of every CSV file that navforge writes, in their order. Each file has one "
      "header row.\n`t_s` counts seconds from the scenario's start, also in a slice, and a sensor's record n "
      "is at n / `rate_hz`.\n[Frames](../scenario.md#frames) defines the axes and the angles. "
      "`tools/scripts/reference.sh` writes this page from the\ncode that writes the files.\n";
  const auto add = [&](const std::vector<CsvFile>& files) {
    for (const CsvFile& file : files) page += file.markdown();
  };
  std::apply([&]<class... Configs>(const std::vector<Configs>&...) { (add(describe_files(Configs{})), ...); },
             sim::SensorConfigs());
  add({reception::acquisition_csv(), reception::alerts_csv(), reception::fixes_csv(true), fuse::fused_csv()});
  add(drive::describe_log_files());
  add({io::landmarks_csv(), path_csv()});
  return page;
}

void print_schema(const SchemaArguments& arguments) {
  if (arguments.columns) {
    fmt::print("{}", column_reference());
  } else {
    fmt::print("{}", arguments.markdown ? sim::scenario_key_reference() : sim::scenario_schema());
  }
}

}  // namespace

void add_schema_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("schema", "Print the JSON Schema of a scenario");
  auto& arguments = runs_with(command, print_schema);
  command.add_flag("--markdown", arguments.markdown, "Print the scenario's keys as Markdown tables instead");
  command.add_flag("--columns", arguments.columns, "Print the CSV files' columns as Markdown tables instead")
      ->excludes("--markdown");
}

}  // namespace navforge::cli
