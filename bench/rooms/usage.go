package rooms

import (
	"fmt"

	"github.com/prometheus/procfs"
)

// usage is the kernel's word on some processes together, so that both servers are measured alike.
type usage struct{ cpuMS, residentKiB float64 }

func usageOf(pids ...int) (u usage, _ error) {
	for _, pid := range pids {
		var stat procfs.ProcStat
		process, err := procfs.NewProc(pid)
		if err == nil {
			stat, err = process.Stat()
		}
		if err != nil {
			return u, fmt.Errorf("reading a server's usage, which takes Linux: %w", err)
		}
		u.cpuMS += 1000 * stat.CPUTime()
		u.residentKiB += float64(stat.ResidentMemory()) / 1024
	}
	return u, nil
}
