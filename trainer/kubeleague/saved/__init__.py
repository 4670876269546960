"""What leagues and sweeps write to a store, and the upgrades from earlier formats."""
