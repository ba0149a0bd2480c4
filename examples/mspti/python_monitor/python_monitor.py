"""The kernels and the collective of a step on eight devices, each driven by a thread."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

import pemsim
from mspti import CommunicationData, CommunicationMonitor, KernelData, KernelMonitor

RANKS = 8
SIDE = 256


def show_kernel(data: KernelData) -> None:
    print(f"KERNEL {data.type} device={data.device_id} {data.name} ns={data.end - data.start}")


def show_communication(data: CommunicationData) -> None:
    print(f"COMMUNICATION {data.name} device={data.device_id} count={data.count} ns={data.end - data.start}")


def step(communicator: pemsim.hccl.Communicator) -> None:
    pemsim.set_device(communicator.device)
    ones = np.ones((SIDE, SIDE), np.float16)
    product = pemsim.ops.matmul(pemsim.ops.add(ones, ones), ones)
    communicator.all_reduce(product)
    np.testing.assert_array_equal(product.numpy(), 2 * SIDE * RANKS)


def main() -> None:
    kernels, communication = KernelMonitor(), CommunicationMonitor()
    kernels.start(show_kernel)
    communication.start(show_communication)
    with pemsim.profile(settings={"SOC.device_num": RANKS}), ThreadPoolExecutor(RANKS) as threads:
        list(threads.map(step, pemsim.hccl.communicators()))
    kernels.stop()
    communication.stop()


if __name__ == "__main__":
    main()
