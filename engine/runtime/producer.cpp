#include "navforge/engine/runtime/producer.hpp"

namespace navforge::runtime {
namespace {

std::vector<kernels::Place> places_of(kernels::Backend backend, bool on_gpu) {
  if (!backend.is_cuda()) return {{}};
  if (!on_gpu) return {{kernels::Place::kPinned, backend.first_gpu}};
  std::vector<kernels::Place> places(backend.gpu_count);
  for (int i = 0; i < backend.gpu_count; ++i) places[i] = {kernels::Place::kGpu, backend.first_gpu + i};
  return places;
}

streams::Stream make_stream(const std::string& name, std::type_index type,
                            const streams::StreamLayout& layout, size_t rows, RingSize size,
                            const std::vector<kernels::Place>& places, std::function<void()> on_room) {
  const size_t block_bytes = rows * layout.bytes(std::min(size.block_records, layout.record_count()));
  return {name, type, layout,
          kernels::Ring(block_bytes, size.slots, layout.record_count() > 0 ? INT64_MAX : 0, places,
                        std::move(on_room))};
}

}  // namespace

Producer::Producer(const std::string& name, const sim::Stage& stage,
                   std::vector<const sim::Channel*> channels, RingSize size, const RunOptions& options,
                   GpuQueue* gpus, std::function<void()> on_room)
    : options_(options),
      stage_(&stage),
      channels_(std::move(channels)),
      gpus_(gpus),
      on_room_(std::move(on_room)),
      grain_(kernels::kSegmentSamples),
      size_(size),
      stream_(make_stream(
          name, typeid(std::byte),
          {SampleClock(channels_[0]->sample_rate_hz), static_cast<size_t>(channels_[0]->format.sample_bits()),
           options.from_ns, *options.to_ns},
          channels_.size(), size, places_of(options.backend, options.samples_on_gpu), on_room_)),
      next_(stream_.layout.record_count() > 0 ? stream_.layout.first_record() / grain_ * grain_
                                              : stream_.layout.end_record()),
      end_(stream_.layout.end_record()) {}

Producer::Producer(const std::string& name, std::unique_ptr<streams::RecordSource> source,
                   kernels::Place place, const RunOptions& options, std::function<void()> on_room)
    : options_(options),
      source_(std::move(source)),
      size_(ring_size(*source_, options)),
      stream_(make_stream(name, source_->part_type(),
                          {source_->clock(), 8 * source_->record_bytes(), options.from_ns, *options.to_ns}, 1,
                          size_, {place}, std::move(on_room))),
      next_(stream_.layout.first_record()),
      end_(stream_.layout.end_record()) {}

std::optional<int64_t> Producer::next_ns() const {
  return next_ < end_ ? std::optional(stream_.layout.clock().time_ns(next_)) : std::nullopt;
}

// How many records the next block may have.
int64_t Producer::settled_count(Reach reach) const {
  int64_t settled = (end_ + grain_ - 1) / grain_ * grain_;
  if (!reach.is_end && source_)
    settled = std::min(settled, stream_.layout.clock().first_index_from(reach.t_ns));
  if (!reach.is_end && !source_) {
    // A segment needs the motion at its end, and a receiver's clock that is behind samples later than it
    // reads.
    const int64_t behind_ns = ns_from_seconds(std::max(0.0, -stage_->receiver_clock.ahead_s(reach.t_ns)));
    const int64_t last =
        stream_.layout.clock().first_index_from(std::max<int64_t>(1, reach.t_ns - behind_ns)) - 1;
    settled = std::min(settled, last / grain_ * grain_);
  }
  return std::min(size_.block_records, settled - next_);
}

// A sensor is cheapest in order, so it makes one block at a time. So does a channel whose motion is still
// arriving: its planner predicts the motion ahead, and two planners would predict it differently.
bool Producer::is_ready(Reach reach) const {
  const bool is_busy = in_progress_ > 0 && (source_ || options_.horizon != nullptr);
  return next_ < end_ && !is_busy && settled_count(reach) > 0 && stream_.ring.has_room(blocks_begun_);
}

void Producer::end_at(int64_t t_ns) {
  end_ = std::min(end_, stream_.layout.first_from(t_ns));
  if (next_ >= end_) stream_.ring.end_at(blocks_begun_);
}

void Producer::end_if_deserted() {
  if (next_ >= end_ || !stream_.ring.is_deserted()) return;
  end_ = next_;
  stream_.ring.end_at(blocks_begun_);
}

Producer::Block Producer::begin(Reach reach) {
  Block block = {blocks_begun_++, next_, settled_count(reach), end_};
  next_ += block.count;
  ++in_progress_;
  if (next_ >= end_) stream_.ring.end_at(blocks_begun_);
  if (!idle_planners_.empty()) {
    block.planners = std::move(idle_planners_.back());
    idle_planners_.pop_back();
  }
  return block;
}

std::shared_lock<std::shared_mutex> Producer::hold_motion() const {
  return options_.horizon != nullptr ? options_.horizon->hold() : std::shared_lock<std::shared_mutex>();
}

void Producer::plan(Block& block, size_t row, kernels::Plan& out) const {
  const auto held = hold_motion();
  using Motion = sim::ChannelPlanner::Motion;
  const Motion motion = options_.horizon != nullptr || options_.pace == Pace::kLockstep
                            ? Motion::kUpToTheSegment
                            : Motion::kWhole;
  if (row == block.planners.size())
    block.planners.push_back(
        std::make_unique<sim::ChannelPlanner>(*stage_, *channels_[row], *options_.bank, motion));
  block.planners[row]->plan(block.first / grain_, block.count / grain_, out);
}

void Producer::make(Block& block, Workbench& bench) {
  const streams::StreamLayout& layout = stream_.layout;
  const kernels::Memory memory = stream_.ring.acquire(block.number);
  if (stream_.ring.aborted()) throw JobError("the run was stopped");
  // Samples are planned in whole segments, of which a slice's first and last reach outside it.
  const int64_t first = std::max(block.first, layout.first_record());
  const size_t bytes = layout.bytes(std::min(block.first + block.count, block.end) - first);
  const bool in_place = stream_.ring.is_filled_in_place();
  std::byte* const start = memory.bytes.get() + (in_place ? layout.bytes(first - layout.first_record()) : 0);
  const size_t row_bytes = in_place ? layout.byte_count() : bytes;
  const kernels::Ring::Block made = {
      first, {start, bytes * std::max<size_t>(1, channels_.size())}, memory.place};
  const auto destination = [&](size_t row) {
    return kernels::Destination{start + row * row_bytes, bytes, layout.bytes(first - block.first),
                                memory.place, memory.lent_until};
  };

  if (source_) {
    const auto held = hold_motion();
    source_->produce_bytes(first, {start, bytes});
  } else if (gpus_ != nullptr && !gpus_->has_fallen_back()) {
    GpuQueue::Batch batch = {.on_done = [this, number = block.number, made] {
      stream_.ring.commit(number, made);
      on_room_();  // with no reader, the slot is free now
    }};
    for (size_t row = 0; row < channels_.size(); ++row) {
      kernels::Plan planned = gpus_->spare_plan();
      plan(block, row, planned);
      batch.parts.push_back({block.planners[row]->front_end(), std::move(planned), destination(row)});
    }
    const int in_turn =
        options_.backend.first_gpu + static_cast<int>(block.number % options_.backend.gpu_count);
    return gpus_->submit(memory.place.kind == kernels::Place::kGpu ? memory.place.gpu : in_turn,
                         std::move(batch));
  } else {
    if (!bench.synthesizer) bench.synthesizer = kernels::make_synthesizer(options_.backend.on_host());
    for (size_t row = 0; row < channels_.size(); ++row) {
      plan(block, row, bench.plan);
      bench.synthesizer->deliver(block.planners[row]->front_end(), bench.plan, destination(row));
    }
  }
  stream_.ring.commit(block.number, made);
}

void Producer::end(Block block) {
  --in_progress_;
  if (!block.planners.empty()) idle_planners_.push_back(std::move(block.planners));
}

}  // namespace navforge::runtime
