#include "navforge/engine/runtime/folder/output_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/runtime/folder/provenance.hpp"
#include "navforge/engine/runtime/folder/run_reader.hpp"

namespace navforge::runtime {
namespace {

namespace fs = std::filesystem;

struct OpenFolders {
  std::mutex mutex;  // held through each commit, so that a signal cannot split one
  std::set<OutputFolder*> all;
};

// Never destroyed, as a signal may come while the process exits.
OpenFolders& open_folders() {
  static auto* const folders = new OpenFolders;
  return *folders;
}

// A hard link in another folder is not the same entry, as a rename leaves it alone.
bool is_among(const std::vector<fs::path>& inputs, const fs::path& path) {
  return std::ranges::any_of(inputs, [&](const fs::path& input) {
    std::error_code absent;
    return equivalent(input, path, absent) &&
           equivalent(canonical(input, absent).parent_path(), canonical(path, absent).parent_path(), absent);
  });
}

// A named pipe or a device is written through, not replaced.
bool is_stream(const fs::path& path) { return is_fifo(path) || is_character_file(path); }

void check_subfolder(const fs::path& path) {
  if (exists(path.parent_path()) && !is_directory(path.parent_path()))
    throw InputError("{} is a file, where a folder must go", path.parent_path().string());
}

}  // namespace

std::vector<std::string> files_named(const fs::path& folder, const std::string& name) {
  if (!name.ends_with('/')) return {name};
  std::vector<std::string> names;
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(folder / name, absent)) {
    const std::string stem = file.stem().string();
    if (stem.size() >= 6 && stem.find_first_not_of("0123456789") == std::string::npos &&
        (file.extension() == ".bin" || file.extension() == ".ply"))
      names.push_back(name + file.filename().string());
  }
  std::ranges::sort(names);
  return names;
}

OutputFolder::OutputFolder(Claim claim) : claim_(std::move(claim)) {
  const fs::path& top = claim_.folder;
  if (top.empty()) throw InputError("-o must name a folder");
  if (exists(top) && !is_directory(top)) throw InputError("-o {} is a file, not a folder", top.string());
  const bool is_lone = claim_.kind == Kind::kLoneFile;
  drafts_ = top / (is_lone ? ".draft-" + claim_.names.at(0) : kDrafts);
  for (fs::path place = absolute(top); !exists(place); place = place.parent_path()) made_.push_back(place);

  const std::scoped_lock held(open_folders().mutex);
  try {
    lock(is_lone ? drafts_ : top);
    if (claim_.kind == Kind::kRun) check_name(RunFolder::kManifest);
    for (const std::string& name : claim_.names) {
      if (name.ends_with('/')) check_subfolder(folder() / name);
      for (const std::string& file : files_named(folder(), name)) check_name(file);
    }
    if (claim_.kind == Kind::kRun) {
      note_earlier_run();
      claim_.names.emplace_back(RunFolder::kManifest);
    }
    if (!claim_.source_note.empty() && claim_.source_id.empty())
      claim_.source_id = source_run_id(claim_.inputs);
    start_drafts();
    open_folders().all.insert(this);
  } catch (...) {
    release();
    throw;
  }
}

OutputFolder::~OutputFolder() {
  const std::scoped_lock held(open_folders().mutex);
  open_folders().all.erase(this);
  release();
}

// The lock is on the directory itself, so it leaves no file, ends with its process, and is not shared with a
// hard-linked copy. A file system that has no locks is written all the same.
void OutputFolder::lock(const fs::path& directory) {
  create_directories(directory);
  const int descriptor = ::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) throw JobError("cannot open {}: {}", directory.string(), std::strerror(errno));
  const bool is_taken = ::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  struct stat locked = {};
  const bool is_gone = ::fstat(descriptor, &locked) == 0 && locked.st_nlink == 0;  // by a writer that ended
  if (is_taken || is_gone) {
    ::close(descriptor);
    throw InputError("another command is writing to {}; wait for it, or choose another place with -o",
                     (claim_.kind == Kind::kLoneFile ? folder() / claim_.names[0] : folder()).string());
  }
  lock_ = descriptor;
}

void OutputFolder::check_name(const std::string& name) {
  const fs::path path = folder() / name;
  check_subfolder(path);
  if (!exists(path)) return;
  if (is_directory(path)) throw InputError("{} is a folder, where a file must go", path.string());
  if (is_among(claim_.inputs, path))
    throw InputError("{} is an input, and would be replaced; choose another place with -o", path.string());
  if (claim_.kind != Kind::kRun) {
    if (const std::optional<Provenance> source = provenance_of(path); source && source->is_of_run)
      throw InputError("{} is one of the run's own files; choose another place with -o", path.string());
  }
  if (!claim_.force)
    throw InputError("{} exists; choose another folder with -o, or add --force to replace it", path.string());
  if (!is_stream(path)) earlier_.insert(name);
}

// A manifest may come from anyone, so only its names that lie within the folder count.
void OutputFolder::note_earlier_run() {
  const std::optional<RunFolder> run = RunFolder::find(folder());
  if (!run) return;
  for (const FileRecord& file : run->files) {
    const fs::path name = file.name;
    const fs::path subfolder = name.parent_path();
    const bool is_inside = subfolder.empty() || ((subfolder == "bag" || subfolder == "lidar") &&
                                                 !is_symlink(folder() / subfolder));
    if (is_inside && is_regular_file(folder() / name) && !is_among(claim_.inputs, folder() / name))
      earlier_.insert(file.name);
  }
}

void OutputFolder::start_drafts() {
  if (is_symlink(drafts_)) remove(drafts_);
  create_directory(drafts_);
  for (const fs::path& left : fs::directory_iterator(drafts_))
    remove_all(left);  // by a writer that was killed
  for (const std::string& name : claim_.names) {
    if (!name.ends_with('/') && is_stream(folder() / name))
      create_symlink(absolute(folder() / name), drafts_ / name);
  }
}

void OutputFolder::make_room(uint64_t bytes) {
  const uint64_t free_bytes = space(drafts_).available;
  if (bytes <= free_bytes) return;
  uint64_t earlier_bytes = 0;
  for (const std::string& name : earlier_) {
    const fs::path path = folder() / name;
    if (is_regular_file(symlink_status(path)) && hard_link_count(path) == 1) earlier_bytes += file_size(path);
  }
  if (bytes > free_bytes + earlier_bytes) {
    throw JobError("not enough disk space: the output needs {}, and {} has {} free", byte_count_text(bytes),
                   folder().string(), byte_count_text(free_bytes + earlier_bytes));
  }
  warn(
      fmt::format("{} has no room for both results, so the earlier one is removed first", folder().string()));
  if (earlier_.contains(RunFolder::kManifest)) remove_earlier(RunFolder::kManifest);
  for (const std::string& name : earlier_) remove_earlier(name);
  earlier_.clear();
}

void OutputFolder::remove_earlier(const std::string& name) const {
  std::error_code not_empty;
  remove(folder() / name);
  if (fs::path(name).has_parent_path()) remove((folder() / name).parent_path(), not_empty);
}

void OutputFolder::write(const std::string& name, std::string_view bytes) const {
  write_file(drafts_ / name, bytes);
}

void OutputFolder::write_note() const {
  if (!claim_.source_note.empty())
    write(claim_.source_note, source_note_text(drafts(), claim_.source_id, claim_.antenna, claim_.names));
}

// A run's manifest goes first and comes last, so that it never describes a mix of two runs.
void OutputFolder::commit() {
  write_note();
  const std::scoped_lock held(open_folders().mutex);
  if (earlier_.contains(RunFolder::kManifest)) remove_earlier(RunFolder::kManifest);
  for (const std::string& name : earlier_) {
    if (!exists(drafts_ / name)) remove_earlier(name);
  }
  for (const std::string& claimed : claim_.names) {
    for (const std::string& name : files_named(drafts_, claimed)) {
      if (!exists(drafts_ / name) || is_symlink(drafts_ / name)) continue;
      create_directories((folder() / name).parent_path());
      rename(drafts_ / name, folder() / name);
    }
  }
  if (!claim_.source_note.empty()) rename(drafts_ / claim_.source_note, folder() / claim_.source_note);
}

fs::path OutputFolder::commit_partial() {
  if (!replaces()) {
    commit();
    return folder();
  }
  write_note();
  const std::scoped_lock held(open_folders().mutex);
  fs::path aside = folder() / "partial";
  for (int number = 2; exists(aside); ++number) aside = folder() / fmt::format("partial-{}", number);
  rename(drafts_, aside);
  return aside;
}

void OutputFolder::release() {
  if (lock_ < 0) return;
  // After a signal, other threads may still be adding drafts.
  std::error_code failed;
  for (int tries = 0; tries < 10 && exists(drafts_, failed); ++tries) remove_all(drafts_, failed);
  for (const fs::path& made : made_) ::rmdir(made.c_str());  // only if it is empty
  ::close(lock_);
  lock_ = -1;
}

void OutputFolder::abandon_all() {
  open_folders().mutex.lock();
  for (OutputFolder* output : open_folders().all) output->release();
}

}  // namespace navforge::runtime
