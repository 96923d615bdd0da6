// The NoC interfaces of cores and DRAM banks: they turn commands into packets, and answer them.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "tilefuse/core/board.h"
#include "timing/command.h"
#include "timing/fabric.h"
#include "timing/multicast_tree.h"

namespace tilefuse::timing {

/// Hears what becomes of commands. Times may lie in the future.
class NocClient {
public:
    /// The command has left its interface, and its source may be used again.
    virtual void sent(std::uint32_t thread, const Command& command, Cycle when) = 0;
    /// A write or an atomic has changed a core's L1.
    virtual void landed(std::uint32_t core, const Command& command, Cycle when) = 0;
    /// The data of a read is in, or the last acknowledgement of a write.
    virtual void completed(std::uint32_t thread, const Command& command, Cycle when) = 0;

protected:
    ~NocClient() = default;
};

class Noc final : private Endpoints {
public:
    Noc(const Board& board, EventQueue& events, NocClient& client);

    /// `command` must outlive the transfer.
    void issue(std::uint32_t thread, std::uint32_t core, const Command& command);
    /// Takes wakeups of the kinds Lane, Link and Multicast.
    void wake(Wakeup wakeup);

    const Fabric& fabric() const { return fabric_; }
    double dram_busy_cycles(std::uint32_t bank) const { return banks_[bank].busy_cycles; }

private:
    struct Transaction {
        const Command* command = nullptr;
        Cycle ready = 0;
        std::uint32_t thread = 0;
        std::uint32_t core = 0;
        std::uint32_t router = 0;
        std::uint32_t peer_router = 0;
        std::uint32_t bytes_left = 0;
        std::uint32_t behind = kNone;
    };

    /// Sends its commands one after another, and answers reads in the order in which they came.
    struct Interface {
        std::uint32_t first_command = kNone;
        std::uint32_t last_command = kNone;
        Cycle free_at = 0;
        std::uint32_t unanswered_reads = 0;
        const MulticastTree* reserved = nullptr;  ///< the path that it holds, or last held for a linked multicast
    };

    struct Reservation {
        Cycle until = 0;
        std::uint32_t router = kNone;
    };

    struct Bank {
        double free_at = 0;
        double busy_cycles = 0;
        bool is_reading = true;
    };

    void entered(std::uint32_t router, const Packet& packet, Cycle done) override;
    bool accepts(std::uint32_t router, const Packet& packet) override;
    void arrived(std::uint32_t router, const Packet& packet, Cycle done) override;

    void start_command(std::uint32_t router);
    void finish_command(std::uint32_t router, Cycle when);
    void send_data(std::uint32_t router, Packet packet, std::uint32_t bytes);
    void answer_read(std::uint32_t router, const Packet& request);
    void take_data(std::uint32_t router, const Packet& packet, Cycle done);
    Cycle use_bank(const Command& command, std::uint32_t bytes);

    void advance_multicast(std::uint32_t router);
    bool reserve_path(std::uint32_t router, const MulticastTree& tree);
    const MulticastTree& tree_of(const Transaction& transaction);

    const Board& board_;
    EventQueue& events_;
    NocClient& client_;
    Fabric fabric_;
    Pool<Transaction> transactions_;
    std::vector<Interface> interfaces_;
    std::vector<Reservation> reservations_;  ///< by link
    std::vector<Bank> banks_;
    std::map<std::tuple<std::uint32_t, std::uint8_t, std::uint8_t, bool>, MulticastTree> trees_;
};

}  // namespace tilefuse::timing
