"""The modules mspti and mstx."""

import os
import pickle
import unittest

import numpy as np

import mstx
import pemsim
from mspti import HcclMonitor, KernelMonitor, MsptiResult, MstxMonitor

SUCCESS = MsptiResult.MSPTI_SUCCESS
INVALID = MsptiResult.MSPTI_ERROR_INVALID_PARAMETER


class MonitorTest(unittest.TestCase):
    def test_a_range_on_a_stream_spans_its_kernels(self):
        kernels, others, ranges = [], [], []
        monitors = KernelMonitor(), KernelMonitor(), MstxMonitor()
        ones = pemsim.to_device(np.ones(8, np.float32))
        self.assertEqual([monitors[0].start(kernels.append), monitors[1].start(others.append),
                          monitors[2].start(range_cb=ranges.append)], 3 * [SUCCESS])
        with pemsim.region("both"):
            pemsim.ops.add(pemsim.ops.add(ones, ones), ones)
        monitors[1].stop()
        pemsim.ops.add(ones, ones)
        self.assertEqual([monitor.stop() for monitor in monitors], 3 * [SUCCESS])
        self.assertEqual((len(kernels), others), (3, kernels[:2]))
        host, device = ranges
        self.assertEqual((host.name, host.object_id.process_id), ("both", os.getpid()))
        self.assertEqual((host.object_id.device_id, device.object_id.process_id), (-1, -1))
        self.assertEqual((device.start, device.end), (kernels[0].start, kernels[1].end))
        self.assertEqual(device.object_id.stream_id, kernels[0].stream_id)
        self.assertEqual(pickle.loads(pickle.dumps(ranges + kernels)), ranges + kernels)

    def test_no_mark_is_lost_over_many_buffers_or_to_an_exception(self):
        names = []

        def take(mark):
            names.append(mark.name)
            assert mark.name != "7"

        monitor = MstxMonitor()
        self.assertEqual(monitor.set_buffer_size(1), SUCCESS)
        with self.assertLogs("mspti"):
            monitor.start(take)
            self.assertEqual(mstx.get_tool_id(), 0x1000)
            for number in range(40000):
                mstx.mark(str(number))
            monitor.disable_domain("default")
            mstx.mark("unseen")
            monitor.enable_domain("default")
            monitor.stop()
        self.assertEqual(names, [str(number) for number in range(40000)])
        self.assertEqual((mstx.get_tool_id(), mstx.range_start("unseen")), (0, 0))

    def test_collectives_are_recorded(self):
        records = []
        monitor = HcclMonitor()
        monitor.start(records.append)
        pemsim.hccl.communicators()[0].all_reduce(pemsim.to_device(np.ones(8, np.float32)))
        monitor.stop()
        (record,) = records
        self.assertEqual((record.name, record.bandwidth), ("HcclAllReduce", 32 / (record.end - record.start)))
        self.assertRegex(record.comm_name, r"^[\d.]+%\w+_\d+_\d+_\d{16}$")

    def test_bad_arguments(self):
        results = [KernelMonitor().start(None), MstxMonitor().start(range_cb=3),
                   MstxMonitor().enable_domain(""), KernelMonitor.flush_period(-1),
                   KernelMonitor.set_buffer_size(257)]
        self.assertEqual(results, 5 * [INVALID])
        with self.assertRaisesRegex(ValueError, "255 bytes"):
            mstx.mark("x" * 255)
