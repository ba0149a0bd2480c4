"""A range round two operators, as the host and the device saw it."""

import numpy as np

import mstx
import pemsim
from mspti import MarkerData, MstxMonitor, RangeMarkerData


def source_of(kind: object) -> str:
    return str(kind).rpartition("_")[2].lower()


def show_mark(data: MarkerData) -> None:
    print(f"MARK {source_of(data.source_kind)} name={data.name} domain={data.domain}")


def show_range(data: RangeMarkerData) -> None:
    print(f"RANGE {source_of(data.source_kind)} name={data.name} domain={data.domain}",
          f"ns={data.end - data.start}")


def main() -> None:
    monitor = MstxMonitor()
    monitor.start(show_mark, show_range)
    ones = pemsim.to_device(np.ones((256, 256), np.float16))
    mstx.mark("uploaded")
    step = mstx.range_start("step", pemsim.current_stream())
    product = pemsim.ops.matmul(pemsim.ops.add(ones, ones), ones)
    mstx.range_end(step)
    pemsim.synchronize()
    monitor.stop()
    print(product)


if __name__ == "__main__":
    main()
