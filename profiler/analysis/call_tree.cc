#include "profiler/analysis/call_tree.h"

#include <algorithm>

namespace pemsim {
namespace {

struct Tree {
  CallNode node;
  std::map<SourceLine, Cycles> lines;
  std::map<std::string, Tree> children;
};

void Flatten(const Tree& tree, int32_t depth, std::vector<CallNode>& nodes) {
  std::vector<const Tree*> children;
  children.reserve(tree.children.size());
  for (const auto& [function, child] : tree.children) children.push_back(&child);
  std::ranges::stable_sort(children, std::greater(), [](const Tree* child) { return child->node.total; });
  for (const Tree* child : children) {
    CallNode& node = nodes.emplace_back(child->node);
    node.depth = depth;
    if (!child->lines.empty())
      node.where =
          std::ranges::max_element(child->lines, {}, [](const auto& line) { return line.second; })->first;
    Flatten(*child, depth + 1, nodes);
  }
}

std::vector<CallNode> Calls(const LaunchFacts& facts, bool from_kernel) {
  Tree root;
  for (const SiteCounters& row : facts.launch.sites) {
    const CodeSite& site = facts.report.At(row.site);
    const Cycles active = row.counters.time.Active();
    const int64_t innermost = std::max(site.user_frame - 1, 0);
    const int64_t outermost = std::ssize(site.stack) - 1;
    Tree* tree = &root;
    for (int64_t step = 0; step <= outermost - innermost; ++step) {
      const int64_t index = from_kernel ? outermost - step : innermost + step;
      tree = &tree->children[site.stack[index].function];
      tree->node.function = site.stack[index].function;
      tree->node.total += active;
      tree->node.critical += Cycles(row.counters[Counter::kCriticalCycles]);
      if (index == innermost) tree->node.own += active;
      const Frame& frame = site.stack[std::max<int64_t>(index, site.user_frame)];
      if (site.user_frame >= 0 && facts.report.sources.contains(frame.file))
        tree->lines[{frame.file, frame.line}] += active;
    }
  }
  std::vector<CallNode> nodes;
  Flatten(root, 0, nodes);
  return nodes;
}

}  // namespace

std::vector<CallNode> TopDown(const LaunchFacts& facts) { return Calls(facts, true); }
std::vector<CallNode> BottomUp(const LaunchFacts& facts) { return Calls(facts, false); }

}  // namespace pemsim
