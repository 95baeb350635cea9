#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace navforge::runtime {

/// A name that ends with a slash stands for the numbered files that are now in that subfolder, in order. Any
/// other stands for itself.
std::vector<std::string> files_named(const std::filesystem::path& folder, const std::string& name);

/// The one way out to a folder. A command claims the folder, writes its files into `drafts()`, and commits,
/// which renames them into place. So an earlier result stays until its replacement is whole, and so does a
/// hard-linked copy of it. Without a commit, the drafts are removed.
class OutputFolder {
 public:
  static constexpr const char* kDrafts = ".navforge-draft";

  enum class Kind {
    kRun,       // replaces the folder's run, and removes the files that only that one had
    kResult,    // never replaces a file of a run
    kLoneFile,  // the same for one file, with the rest of the folder left to other writers
  };
  struct Claim {
    std::filesystem::path folder;
    Kind kind = Kind::kResult;
    std::vector<std::string> names;  // all that may be written, in the order in which they are to appear
    std::vector<std::filesystem::path> inputs;
    bool force = false;
    std::string source_note;  // if named, the commit writes it
    std::string source_id;    // for that note; by default `source_run_id` of the inputs
    std::string antenna;      // for that note too
  };

  /// Throws InputError, with nothing changed, if the folder has another writer, if a name is an input or
  /// belongs to a run, or if one exists and there is no `force`.
  explicit OutputFolder(Claim claim);
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;

  const std::filesystem::path& folder() const { return claim_.folder; }
  /// Whether the commit will replace or remove any file.
  bool replaces() const { return !earlier_.empty(); }

  /// Throws JobError if the bytes cannot fit. If they fit only in the earlier result's place, it is removed.
  void make_room(uint64_t bytes);
  /// For files that are read as they grow. Unless they replace others, they are then written in place.
  void write_in_place_if_new() { in_place_ = !replaces(); }
  const std::filesystem::path& drafts() const { return in_place_ ? claim_.folder : drafts_; }
  /// Drafts a small file that must appear whole, also where the others are written in place.
  void write(const std::string& name, std::string_view bytes) const;

  /// An earlier file whose name got no draft is removed.
  void commit();
  /// For a result that is not whole but worth keeping. If it would replace another, it goes into a new
  /// subfolder instead. Returns the folder that it is in.
  std::filesystem::path commit_partial();

  /// For a process that is about to die: removes every draft, and blocks all further commits.
  static void abandon_all();

 private:
  void lock(const std::filesystem::path& directory);
  void check_name(const std::string& name);
  void note_earlier_run();
  void start_drafts();
  void write_note() const;
  void remove_earlier(const std::string& name) const;
  void release();

  Claim claim_;
  std::filesystem::path drafts_;
  std::vector<std::filesystem::path> made_;  // the folders that the claim made, the deepest first
  std::set<std::string> earlier_;
  int lock_ = -1;
  bool in_place_ = false;
};

}  // namespace navforge::runtime
