// The gate's results for people and for other tools.
#pragma once

#include "experiments/gate/diff.h"
#include "experiments/gate/judge.h"

namespace pemsim {

using CaseResults = std::vector<CaseResult>;

// A line for each of its warnings and notes.
std::vector<std::string> Remarks(const CaseResult& result);

// A table of what failed or changed, and then each failure in full.
std::string ResultsText(const CaseResults& results, const Terminal& terminal);
// "3 of 200 cases failed".
std::string Headline(const CaseResults& results);

std::string ResultsMarkdown(const CaseResults& results);
std::string ResultsJunit(const std::string& suite, const CaseResults& results);
std::string ResultsJson(const CaseResults& results);
// These two leave out cases whose run was not right.
std::string BencherJson(const CaseResults& results);
std::string GithubBenchmarkJson(const CaseResults& results);

std::string DiffJson(const Change& total, const std::vector<KernelChange>& changes);

}  // namespace pemsim
