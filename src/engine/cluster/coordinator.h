#pragma once

#include "engine/cluster/messages.h"
#include "engine/export_run.h"

namespace outfeed {

// Has the workers of a launcher write an export's parts, and takes their files into the run's publication. They are
// started twice, because a part is a run of rows and only counting says where it starts. See docs/clusters.md.
class Coordinator {
 public:
  // Cuts the source into shares, or throws a bad job with the reason that it cannot be.
  explicit Coordinator(ExportRun& exported);

  // Leaves the export as if it had read and routed every row itself.
  void run(Publication& publication);

 private:
  std::vector<WorkerReport> run_workers(Publication& publication) const;
  void take_counts(std::vector<WorkerReport> reports);
  void account_for(const ShareCount& count, uint64_t lines_before);
  void adopt_files(const std::vector<WorkerReport>& reports);
  // The names, sizes and times of the files that every worker reads for itself.
  std::vector<std::string> stamps() const;

  ExportRun& export_;
  const uint64_t workers_;
  const std::vector<std::string> stamps_;
  Plan plan_;
};

}  // namespace outfeed
