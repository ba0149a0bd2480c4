#include "profiler/collect/ledger.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "sim/finding.h"
#include "support/files.h"

namespace pemsim {

Ledger::Ledger(std::filesystem::path file) : file_(std::move(file)) {
  const Descriptor opened(open(file_.c_str(), O_RDWR | O_CLOEXEC));
  if (!opened.is_open() && errno == ENOENT)
    throw UserError(
        "the pemsim command that started this process has ended, so its launches cannot be recorded");
  void* memory = mmap(nullptr, sizeof(Page), PROT_READ | PROT_WRITE, MAP_SHARED, opened.get(), 0);
  if (memory == MAP_FAILED) {
    throw UserError(fmt::format("cannot count launches in {}: {}", file_.string(),
                                std::generic_category().message(errno)));
  }
  page_.reset(static_cast<Page*>(memory), [](Page* page) { munmap(page, sizeof(Page)); });
}

Ledger Ledger::Create(const std::filesystem::path& file) {
  ReplaceFile(file, std::string(sizeof(Page), '\0'));
  Ledger ledger(file);
  ledger.lock_ = Descriptor(open(file.c_str(), O_RDWR | O_CLOEXEC));
  flock(ledger.lock_.get(), LOCK_EX);
  return ledger;
}

Ledger Ledger::Open(const std::filesystem::path& file) { return Ledger(file); }

// It keeps no descriptor, since a program may close those that it does not know.
bool Ledger::IsAbandoned() const {
  const Descriptor opened(open(file_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!opened.is_open()) return errno == ENOENT;
  return flock(opened.get(), LOCK_SH | LOCK_NB) == 0;
}

void Ledger::PostNote(const std::string& text) const {
  page_->note[text.copy(page_->note.data(), page_->note.size() - 1)] = '\0';
  page_->has_note = true;
}

std::string Ledger::TakeNote() const { return page_->has_note.exchange(false) ? page_->note.data() : ""; }

}  // namespace pemsim
