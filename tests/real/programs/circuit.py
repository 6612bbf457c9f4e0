"""Runs a small quantum circuit on PennyLane's Lightning-Kokkos, and prints its result.

It calls the wheel's compiled simulator directly, because `import pennylane` takes seconds.
"""

import sys

from pennylane_lightning import lightning_kokkos_ops as lightning

QUBITS = int(sys.argv[1]) if len(sys.argv) > 1 else 6
LAYERS = 20


def main():
    state = lightning.StateVectorC128(QUBITS)
    for layer in range(LAYERS):
        for wire in range(QUBITS):
            state.RX([wire], False, [0.1 * (layer + wire + 1)])
            state.CNOT([wire, (wire + 1) % QUBITS], False, [])
        measurements = lightning.MeasurementsC128(state)
        print(measurements.expval("PauliZ", [0]), measurements.probs([0, 1]).tolist())


main()
