#include "read/assumed_columns.h"

#include "base/transformed.h"

namespace outfeed {
namespace {

class AssumedColumns : public Source {
 public:
  AssumedColumns(std::unique_ptr<Source> source, std::vector<Column> columns)
      : source_(std::move(source)), schema_(std::move(columns)) {}

  const Schema& schema() const override { return schema_; }
  std::optional<Envelope> envelope() const override { return source_->envelope(); }
  std::unique_ptr<Chunk> make_chunk() const override { return source_->make_chunk(); }
  bool cut(Chunk& chunk) override { return source_->cut(chunk); }
  void decode(Chunk& chunk) override { source_->decode(chunk); }
  bool settle(Chunk& chunk) override { return source_->settle(chunk); }
  void finish() override { source_->finish(); }

 private:
  std::unique_ptr<Source> source_;
  Schema schema_;
};

}  // namespace

std::unique_ptr<Source> with_assumed_columns(std::unique_ptr<Source> source, const std::vector<std::string>& names) {
  std::vector<Column> columns = transformed(names, [](const std::string& name) { return Column{.name = name}; });
  return std::make_unique<AssumedColumns>(std::move(source), std::move(columns));
}

}  // namespace outfeed
