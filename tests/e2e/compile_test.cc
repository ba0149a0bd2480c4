// `pemsim cc`, and the cache behind `pemsim run SOURCE`.
#include "tests/support/workspace.h"

namespace pemsim {
namespace {

// Both files define a class of the same name, as kernels copied from one sample do.
std::string KernelFile(const std::string& name, const std::string& value) {
  return "#include \"kernel_operator.h\"\n"
         "__aicore__ int Shared();\n"
         "struct Op { __aicore__ __attribute__((noinline)) int Value() { return " +
         value +
         "; } };\n"
         "__global__ __aicore__ void " +
         name +
         "() { AscendC::printf(\"value %d\\n\", Op().Value()); }\n"
         "void Launch" +
         name + "() { " + name + "<<<1, nullptr, nullptr>>>(); }\n";
}

TEST_CASE("templates, overloads, macros and structs by value, optimised or not") {
  const Workspace workspace;
  for (const std::string level : {"-O2", "-O0"}) {
    CHECK(workspace
              .Expect(0, {"cc", "-g", level, Workspace::Data("tests/e2e/programs/language.asc"), "-o",
                          "language"})
              .empty());
    const std::string output = workspace.Expect(0, {"run", "./language"});
    CHECK_CONTAINS(output, "language: PASSED");
    CHECK((output.find("built with -O0") != std::string::npos) == (level == "-O0"));
  }
}

TEST_CASE("host and device code in several files, objects and libraries") {
  const Workspace workspace;
  workspace.Write("one.asc", KernelFile("One", "1"));
  workspace.Write("two.cpp", KernelFile("Two", "Shared()"));
  workspace.Write("shared.cpp", "__aicore__ int Shared() { return 2; }\n");
  workspace.Write(
      "main.cpp",
      "#include \"acl/acl.h\"\nvoid LaunchOne();\nvoid LaunchTwo();\n"
      "int main() { aclrtSetDevice(0); LaunchOne(); LaunchTwo(); return aclrtSynchronizeDevice(); }\n");
  const std::string expected = "[AIV Block 0/1] value 1\n[AIV Block 0/1] value 2\n";
  workspace.Expect(0, {"cc", "-std=c++17", "one.asc", "two.cpp", "shared.cpp", "main.cpp", "-o", "whole"});
  CHECK(workspace.Run({"./whole"}).output == expected);

  workspace.Expect(0, {"cc", "-c", "one.asc"});
  workspace.Expect(0, {"cc", "-shared", "two.cpp", "shared.cpp", "-o", "libtwo.so"});
  workspace.Expect(
      0, {"cc", "-std=c++11", "main.cpp", "one.o", "-L.", "-ltwo", "-Wl,-rpath,$ORIGIN", "-o", "parts"});
  CHECK(workspace.Run({"./parts"}).output == expected);
}

TEST_CASE("errors name the user's line and the cause") {
  const Workspace workspace;
  const auto error = [&](const std::string& globals, const std::string& body) {
    workspace.Write("bad.asc", "#include \"kernel_operator.h\"\n" + globals +
                                   "\n__global__ __vector__ void k(GM_ADDR x) {\n" + body +
                                   "\n}\nint main() { k<<<1,\n 0, nullptr>>>(nullptr); }\n");
    return workspace.Expect(2, {"cc", "-g", "bad.asc"});
  };
  CHECK_CONTAINS(error("", "AscendC::NotThereYet(x, 1);"),
                 "bad.asc:4:10: error: no member named 'NotThereYet'");
  CHECK_CONTAINS(error("#include \"absent.h\"", ""), "bad.asc:2:10: fatal error: 'absent.h' file not found");
  CHECK_CONTAINS(error("", "*x = getchar();"), "undefined symbol: getc");
  CHECK_CONTAINS(error("int Seven() { return 7; } const int kLate = Seven();", "*x = kLate;"),
                 "global kLate, which is initialised at run time");
  CHECK_CONTAINS(workspace.Expect(2, {"cc", "absent.asc"}), "absent.asc: no such file");
  CHECK_CONTAINS(workspace.Expect(2, {"cc", "bad.asc", "-o", "./bad.asc"}), "would overwrite the source");
  workspace.Write("vendor.o",
                  std::string("\177ELF\2\1\1") + std::string(11, '\0') + "\x29\x10" + std::string(44, '\0'));
  CHECK_CONTAINS(workspace.Expect(2, {"cc", "vendor.o"}), "vendor's machine code");
}

TEST_CASE("a source is compiled again only when it or a header changes, whatever its path and encoding") {
  const Workspace workspace;
  const std::string source = "我的 kernels/a $b.asc";
  workspace.Write(
      source,
      "\xEF\xBB\xBF#include \"value.h\"\r\n"
      "__global__ __vector__ void k() { printf(\"value %d\\n\", VALUE); }  // \xB2\xE2\xCA\xD4\r\n"
      "#include <acl/acl.h>\r\nint main() { aclrtSetDevice(0); k<<<1, 0, nullptr>>>(); }\r\n");
  workspace.Write("我的 kernels/value.h", "#define VALUE 1\n");
  const std::string output = workspace.Expect(0, {"run", source});
  CHECK_CONTAINS(output, "value 1");
  CHECK_CONTAINS(output, "a $b.asc:2  __global__ __vector__ void k()");
  // With no compiler to be found, only the cache can serve.
  const auto run_without_compiler = [&] {
    return workspace.Run({"env", "PATH=/nowhere", Workspace::Home() / "bin/pemsim", "run", source});
  };
  CHECK_CONTAINS(run_without_compiler().output, "value 1");
  workspace.Write("我的 kernels/value.h", "#define VALUE 2\n");
  CHECK_CONTAINS(run_without_compiler().output, "cannot run clang++-19");
  CHECK_CONTAINS(workspace.Expect(0, {"run", source}), "value 2");
}

}  // namespace
}  // namespace pemsim
