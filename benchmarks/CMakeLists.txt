# Each program prints ratios that it measured side by side. `./dev bench` runs them.
