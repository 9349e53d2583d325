"""Lines of the logs that core health reads."""

import datetime
import json
import struct

START = datetime.datetime(2021, 1, 1)
ONE = struct.unpack("Q", struct.pack("d", 1.0))[0]


def event(node, socket, core, day, minute=600, operation="int_add", flip=1, **changes):
    moment = START + datetime.timedelta(days=day, minutes=minute)
    fields = {"timestamp": f"{moment.isoformat()}Z", "event_type": "sdc_detection", "operation": operation}
    fields |= {"node_id": node, "socket_id": socket, "core_id": core}
    return fields | {"expected_result": hex(ONE), "actual_result": hex(ONE ^ flip)} | changes


def confirming(node, socket, core, day, minutes=(600, 610, 630)):
    """Three operations that fail on one core."""
    failures = zip(minutes, ("f64_add", "f64_divide", "int_add"), (1 << 63, 1 << 52, 1 << 60), strict=True)
    return [event(node, socket, core, day, *failure) for failure in failures]


def write_log(path, records):
    path.write_text("".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in records))
    return [path]


def numbers(cpu_list):
    """The CPUs of a list such as 0-3,8."""
    spans = [span.split("-") for span in cpu_list.split(",")]
    return {cpu for span in spans for cpu in range(int(span[0]), int(span[-1]) + 1)}
