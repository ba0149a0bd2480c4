"""Profiles, their frames and their page."""

import html
import unittest
from pathlib import Path

import numpy as np

import pemsim
from kernels import scale

PROJECT = Path(__file__).resolve().parents[3] / "examples/scale_shift"


@pemsim.region("step")
def step(blocks=2):
    scale()[blocks](np.ones(128, np.float32), np.zeros(128, np.float32), 2)


class ReportTest(unittest.TestCase):
    def test_frames(self):
        with pemsim.profile() as report:
            with pemsim.region("twice"):
                step()
                step()
            step(1)
            with self.assertRaisesRegex(pemsim.Error, "block ends"):
                report.launches
        self.assertEqual(list(report.launches.block_dim), [2, 2, 1])
        self.assertEqual(list(report.launches.ranges), [["twice", "step"], ["twice", "step"], ["step"]])
        self.assertEqual(report.ranges.set_index("name").cycles["step"], report.cycles)
        self.assertEqual(list(report.regions["count"]), [2, 2, 1])
        lines = report.lines.query("launch == 0 and operations > 0")
        self.assertEqual([source[:13] for source in lines.source], ["AscendC::Muls"])
        self.assertEqual(report.instructions.query("name == 'VMULS'")["count"].sum(), 5)
        self.assertEqual(list(report.findings.columns), ["kind", "severity", "message"])
        report.save("saved.pemrep")
        self.assertEqual(pemsim.Report("saved.pemrep").cycles, report.cycles)
        self.assertIn("3 launches of 1 kernel", str(report))

    def test_a_chip_lasts_as_long_as_its_block(self):
        def cycles(**options):
            with pemsim.profile(**options) as report:
                step()
            return report.cycles

        usual = cycles()
        self.assertGreater(cycles(settings={"SOC.launch_latency_ns": 5000}), usual + 5000)
        self.assertEqual(cycles(), usual)
        kept = pemsim.to_device([1, 2])
        with pemsim.profile(settings={"SOC.device_num": 2}):
            pemsim.set_device(1)
            self.assertEqual(list(kept.numpy()), [1, 2])
        self.assertEqual((pemsim.device_count(), pemsim.current_device()), (1, 0))
        with self.assertRaisesRegex(pemsim.Error, "SOC.device_num"):
            cycles(settings={"SOC.devices_num": 2})

    def test_a_fault_is_in_the_report_too(self):
        with self.assertRaises(pemsim.KernelError), pemsim.profile() as report:
            step(3)
        self.assertEqual(list(report.findings.kind), ["out_of_bounds"])

    def test_a_notebook_gets_the_page_as_text_in_a_frame(self):
        with pemsim.profile() as report:
            step()
        frame = report._repr_html_()
        self.assertEqual((frame.count("<"), frame.count('"')), (2, 8))
        before, base, after = html.unescape(frame.split('"')[5]).partition('<base href="about:srcdoc">')
        self.assertEqual((before + after, bool(base)), (report.html(), True))

    def test_a_program_is_run(self):
        source = Path(__file__).resolve().parents[1] / "programs/ranges.asc"
        self.assertEqual(list(pemsim.run([source], options=["--mstx"]).launches.block_dim), [2, 3, 4])
        with self.assertRaisesRegex(pemsim.Error, "status 1"):
            pemsim.run(["false"])

    def test_an_operator_project_is_run(self):
        x = np.arange(3 * 50, dtype=np.float32).reshape(3, 50)
        inputs = {"x": x, "y": np.ones((50, 3), np.float32).T}
        outputs, report = pemsim.run_operator(PROJECT, inputs, {"scale": 2})
        np.testing.assert_array_equal(outputs["z"], 2 * x + 1)
        self.assertTrue(all("op_kernel" in file for file in report.lines.file))
        with self.assertRaisesRegex(pemsim.Error, "z"):
            pemsim.run_operator(PROJECT, inputs, {"scale": 2}, expect={"z": x})
