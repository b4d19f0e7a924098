// Prints the tiling for each line of requests.txt, as the bytes of a TCubeTiling or as nothing if there is none.
#include <fstream>
#include <iostream>

#include "tiling/tiling_api.h"

using namespace matmul_tiling;

// Of one core's product, of batches, and of a result in UB.
void print_others()
{
    MatmulApiTiling single;
    BatchMatmulTiling laid_out, normal;
    MultiCoreMatmulTiling fused;
    fused.SetDim(2), fused.SetFixSplit(128, 64, 128);
    single.SetTraverse(MatrixTraverse::FIRSTN);
    single.SetSplitRange(48, 64, 32, 32, 64, 32);
    laid_out.SetALayout(2, 100, 3, 4, 300), laid_out.SetBLayout(2, 200, 3, 1, 300), laid_out.SetCLayout(2, 100, 3, 4, 200);
    laid_out.SetBatchNum(12);
    normal.SetBatchInfoForNormal(6, 3, 100, 200, 300);
    for (MatmulApiTilingBase* tiler : std::initializer_list<MatmulApiTilingBase*>{&single, &laid_out, &normal, &fused}) {
        tiler->SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
        tiler->SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
        tiler->SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
        tiler->SetShape(100, 200, 300), tiler->SetOrgShape(100, 200, 300);
        if (tiler == &fused) {
            fused.SetCType(TPosition::VECIN, CubeFormat::ND, DataType::DT_FLOAT);
            fused.SetShape(512, 128, 128), fused.SetOrgShape(512, 128, 128);
        }
        AscendC::tiling::TCubeTiling t;
        tiler->GetTiling(t);
        for (int i = 0; i < 50; ++i) std::cout << reinterpret_cast<int32_t*>(&t)[i] << ' ';
        std::cout << '\n';
    }
}

int main()
{
    print_others();
    std::ifstream requests("requests.txt");
    int m, n, k, cores, type, transposeA, transposeB, bias, baseM, baseN, singleM, alignN, mostN, splitsK, l1;
    while (requests >> m >> n >> k >> cores >> type >> transposeA >> transposeB >> bias >> baseM >> baseN >> singleM >>
           alignN >> mostN >> splitsK >> l1) {
        MultiCoreMatmulTiling tiler(*platform_ascendc::PlatformAscendCManager::GetInstance());
        tiler.SetDim(cores);
        tiler.SetAType(TPosition::GM, CubeFormat::ND, DataType(type), transposeA);
        tiler.SetBType(TPosition::GM, CubeFormat::ND, DataType(type), transposeB);
        tiler.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
        tiler.SetOrgShape(m, n, k);
        tiler.SetShape(-1, -1, k);
        tiler.EnableBias(bias);
        tiler.SetFixSplit(baseM, baseN, -1);
        tiler.SetSingleShape(singleM);
        tiler.SetAlignSplit(-1, alignN, -1);
        tiler.SetSingleRange(-1, mostN);
        tiler.EnableMultiCoreSplitK(splitsK);
        tiler.SetBufferSpace(l1);
        optiling::TCubeTiling t;
        if (tiler.GetTiling(t) == 0) {
            int32_t words[50], all, down, across;
            SysTilingTempBufSize sizes;
            t.SaveToBuffer(words, t.GetDataSize());
            tiler.GetCoreNum(all, down, across);
            MultiCoreMatmulGetTmpBufSize(t, sizes);
            for (int32_t word : words) std::cout << word << ' ';
            std::cout << down << ' ' << across << ' ' << sizes.l1Size;
        }
        std::cout << '\n';
    }
}
